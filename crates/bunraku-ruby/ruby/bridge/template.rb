# frozen_string_literal: true

module Bunraku
  # ERB templates, each compiled once to a method of a class of its own.
  module Template
    # Puppet renders inside a method with these local variables, which a template's blocks therefore share.
    OPENING = 'def __render(string = nil, template_source = nil, result = nil, template = nil)'
    PREAMBLE = /\A(?:#.*\n)*/.freeze
    TAG = /<%(?![#%])(?:.*?)(?<!%)%>/m.freeze

    ONE_OF_ALL = /(?<![\w.@])scope\.to_hash(?=\[[^\]]*\](?!\s*[-+|&]*=[^=~])|\.(?:has_key|key|include)\?)/.freeze

    # Answers for `scope.to_hash` where that is asked for one name, so that not every variable has to cross.
    module Visible
      def self.[](name)
        return unless name.is_a?(String) && !name.match?(/::|\A\d+\z/)

        Texts.hold(:caller, name, Bunraku.ask(:variable, :caller, name)&.first)
      end

      %i[has_key? key? include?].each { |test| define_singleton_method(test) { |name| !self[name].nil? } }
    end

    @compiled = {}
    @defined = {}

    class << self
      # The names of the methods that templates have defined.
      attr_reader :defined

      def render(name, path, text, variables)
        wrapper = compiled(path, text).new(Puppet::Parser::Scope.new(:caller), path)
        texts = Call.current.texts = Texts.new
        variables.each { |variable, value| wrapper.instance_variable_set(variable, texts.start(variable, value)) }
        wrapper.__render.tap { texts.report_changes }
      rescue StandardError => e
        raise Puppet::ParseError, failure(name, e), e.backtrace
      end

      # The compiler has read the file too, so this is no further input.
      def read(path)
        Call.current.hidden { File.read(path, encoding: 'BOM|UTF-8') }
      end

      private

      def compiled(path, text)
        wrapper, observations = @compiled[path || [text]] ||=
          Call.current.once { compile(text || read(path), path || '(erb)') }
        Call.current.inherit(observations)
        wrapper
      end

      def compile(text, path)
        code = text.scrub.scan(TAG).join("\n")
        Preloaded.prepare(code)
        wrapper = Class.new(Puppet::Parser::TemplateWrapper)
        text = text.gsub(TAG) { |tag| tag.gsub(ONE_OF_ALL, Visible.name) } if code.include?('scope.to_hash')
        source, = ErbSource.of(text, "+''", '<<')
        define_render(wrapper, source, path)
        Source.review(path, code, ruby: source)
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

      def failure(name, error)
        return "Failed to parse inline template: #{error.message}" unless name

        path, line = Failure.place(error)
        "Failed to parse template #{name}:\n  Filepath: #{path}\n  Line: #{line}\n  Detail: #{error.message}\n"
      end
    end
  end
end
