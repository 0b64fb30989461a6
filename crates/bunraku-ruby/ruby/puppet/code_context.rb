# frozen_string_literal: true

# The classes in which modules' code is evaluated. They are opened without nesting, so that the code sees the
# constants that it sees under Puppet, and those that it defines land in the same place.

# Where a function's file is evaluated.
class Puppet::Pops::Loader::RubyFunctionInstantiator
  def self.evaluate(text, path)
    empty_binding.eval(text, path, 1)
  end

  def self.empty_binding
    binding
  end
end

# What `self` is in a template.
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

  def self.to_s
    name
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
