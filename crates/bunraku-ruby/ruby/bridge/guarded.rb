# frozen_string_literal: true

module Bunraku
  # A copy of a function for surveys, which see whatever its methods do with their parameters.
  #
  # Tracing would tell that too, but Ruby empties all its method caches each time that tracing starts.
  class Guarded
    Node = RubyVM::AbstractSyntaxTree::Node
    # These reach a variable without naming it, or would change what the first copy has defined.
    UNSUITED = %i[ALIAS CDECL CLASS DEFINED DEFS MODULE SCLASS ZSUPER].freeze
    REFLECTION = /\b(?:alias_method|binding|\w*eval|\w+_exec|ObjectSpace)\b/.freeze
    VARIABLES = %i[LVAR DVAR].freeze
    QUESTIONS = (Survey::MEMBERSHIP + Survey::CACHE).freeze
    UNKEPT_LEVELS = %i[debug info].freeze
    Unsuited = Class.new(StandardError)

    @copies = {}

    class << self
      # Nil if the key could get past the guards.
      def copy(function, choice, path)
        (@copies[[path, choice]] ||= Call.current.once { build(function, choice, path) }).first
      end

      private

      def build(function, choice, path)
        text = File.read(path, encoding: Encoding::UTF_8)
        methods = function.plain_methods(path)
        return if !methods.key?(function.entry(choice)) || REFLECTION.match?(Source.code_of(text))

        guarded = Patterns.hoist(new(text, methods).source)
        Modern::Handle.new(Puppet::Pops::Loader::RubyFunctionInstantiator.evaluate(guarded, path).new, [])
      rescue SyntaxError, Unsuited
        nil
      end
    end

    # `methods` has the parameters of each method to which the key may be passed on.
    def initialize(text, methods)
      @text = text
      @methods = methods
      @parameters = methods.values.flatten
      @lines = text.b.lines
      @insertions = []
    end

    # The same program, line for line.
    def source
      visit(RubyVM::AbstractSyntaxTree.parse(@text))
      last_first = @insertions.sort_by.with_index { |(line, column), index| [line, column, index] }.reverse
      last_first.each { |line, column, code| @lines[line - 1].insert(column, code) }
      @lines.join.force_encoding(@text.encoding)
    end

    private

    def visit(node)
      raise Unsuited if UNSUITED.include?(node.type)

      if parameter?(node) then wrap(node, 'used') { check_spelling(node) }
      elsif node.type == :FCALL && @methods.key?(node.children.first) then visit_passed(node.children.last)
      elsif node.type != :CALL || !visit_call(*node.children) then node.children.grep(Node).each { |it| visit(it) }
      end
    end

    def visit_passed(arguments)
      (listed(arguments) || [arguments]).each { |argument| visit(argument) unless parameter?(argument) }
    end

    # Tells whether it was a question about a parameter, or a message that nobody sees.
    def visit_call(receiver, name, arguments)
      only, *others = listed(arguments)
      return false if !only || others.any?
      return wrap(receiver, 'Asked.new') { visit(receiver) } if QUESTIONS.include?(name) && parameter?(only)

      unseen?(receiver, name) && only.type == :DSTR && visit_unseen(only)
    end

    def visit_unseen(node)
      node.children.grep(Node).each do |part|
        next wrap(part, 'unseen') { check_spelling(part) } if node.type == :EVSTR && VARIABLES.include?(part.type)

        node.type == :EVSTR ? visit(part) : visit_unseen(part)
      end
    end

    def unseen?(receiver, name)
      receiver.type == :CONST && receiver.children == [:Puppet] && UNKEPT_LEVELS.include?(name)
    end

    # Nil for arguments with a splat or a block.
    def listed(arguments)
      return [] unless arguments

      arguments.children.compact if arguments.type == :LIST
    end

    def parameter?(node)
      VARIABLES.include?(node.type) && @parameters.include?(node.children.first)
    end

    def check_spelling(variable)
      spelling = @lines[variable.first_lineno - 1][variable.first_column...variable.last_column]
      raise Unsuited unless spelling == variable.children.first.to_s
    end

    def wrap(node, guard)
      @insertions << [node.first_lineno, node.first_column, " Bunraku::Survey::#{guard}(("]
      yield
      @insertions << [node.last_lineno, node.last_column, '))']
    end
  end
end
