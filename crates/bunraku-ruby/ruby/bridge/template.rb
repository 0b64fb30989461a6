# frozen_string_literal: true

module Bunraku
  # ERB templates, each compiled once to a method of a class of its own.
  module Template
    # Puppet renders inside a method with these local variables, which a template's blocks therefore share.
    OPENING = 'def __render(string = nil, template_source = nil, result = nil, template = nil)'
    PREAMBLE = /\A(?:#.*\n)*/.freeze
    TAG = /<%(?!#)(?:.*?)(?<!%)%>/m.freeze

    @compiled = {}
    @defined = {}

    class << self
      # The names of the methods that templates have defined.
      attr_reader :defined

      def render(name, path, text, variables)
        wrapper = compiled(path, text).new(Puppet::Parser::Scope.new(:caller), path)
        texts = variables.filter_map do |variable, value|
          wrapper.instance_variable_set(variable, value)
          [variable, value, value.dup] if value.is_a?(String)
        end
        wrapper.__render.tap { report_changed(texts) }
      rescue StandardError => e
        raise Puppet::ParseError, failure(name, e), e.backtrace
      end

      private

      def compiled(path, text)
        wrapper, observations = @compiled[path || [text]] ||= Call.current.once do
          compile(text || Call.current.hidden { File.binread(path).force_encoding(Encoding::UTF_8) }, path || '(erb)')
        end
        Call.current.observe_all(observations)
        wrapper
      end

      def compile(text, path)
        code = text.scrub.scan(TAG).join("\n")
        Preloaded.prepare(code)
        wrapper = Class.new(Puppet::Parser::TemplateWrapper)
        source = ERB.new(text, trim_mode: '-').src
        define_render(wrapper, source, path)
        Source.review(path, code, source)
        wrapper
      end

      # What a method may not hold, such as a class or a constant, is evaluated anew each time.
      def define_render(wrapper, source, path)
        preamble = source[PREAMBLE]
        wrapper.define("#{preamble}#{OPENING};#{source.delete_prefix(preamble)}\nend", path, 1 - preamble.count("\n"))
      rescue SyntaxError
        Bunraku.observe(:stateful, path)
        wrapper.define_method(:__render) { __evaluate(source, path, 1 - preamble.count("\n")) }
      end

      def report_changed(texts)
        texts.each do |variable, value, original|
          Bunraku.ask(:rewrite, variable.to_s.delete_prefix('@'), value) unless value == original
        end
      end

      def failure(name, error)
        return "Failed to parse inline template: #{error.message}" unless name

        path, line = Failure.place(error)
        "Failed to parse template #{name}:\n  Filepath: #{path}\n  Line: #{line}\n  Detail: #{error.message}\n"
      end
    end
  end
end

# What `self` is in a template. Written flat, so that templates see the constants that they see under Puppet.
class Puppet::Parser::TemplateWrapper
  include Puppet::Util
  include Puppet::Util::Logging

  def self.define(source, path, line)
    class_eval(source, path, line)
  end

  def self.method_added(name)
    Bunraku::Template.defined[name] = true
    super
  end

  def self.name
    'Puppet::Parser::TemplateWrapper'
  end

  def initialize(scope, file = nil)
    @__scope__ = scope
    @__file__ = file
  end

  def scope
    @__scope__
  end

  def file
    @__file__
  end

  def file=(name)
    @__file__ = Puppet::Parser::Files.find_template(name, nil) or
      raise Puppet::ParseError, "Could not find template '#{name}'"
  end

  def result(text = nil)
    text ? scope.call_function('inline_template', [text]) : scope.call_function('template', [file])
  end

  def has_variable?(name)
    scope.include?(name.to_s)
  end

  def classes
    scope.catalog.classes
  end

  def tags
    raise NotImplementedError, "Call 'all_tags' instead."
  end

  def all_tags
    scope.catalog.tags
  end

  def to_s
    "template[#{file || 'inline'}]"
  end
  alias inspect to_s

  private

  def __evaluate(source, path, line)
    instance_eval(source, path, line)
  end

  def method_missing(name, *)
    Bunraku.unsupported("the method #{name}, which another template defines") if Bunraku::Template.defined[name]
    super
  end

  def respond_to_missing?(*)
    false
  end
end
