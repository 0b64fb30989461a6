# frozen_string_literal: true

module Bunraku
  # A copy of a function's methods for surveys, which see whatever those do with their parameters.
  #
  # Tracing would tell that too, but Ruby empties all its method caches each time that tracing starts.
  class Guarded
    Node = RubyVM::AbstractSyntaxTree::Node
    # These reach a variable without naming it, or mean something else in a copy.
    UNSUITED = %i[ALIAS DEFINED DEFN DEFS SCLASS SUPER ZSUPER].freeze
    REFLECTION = /\b(?:binding|\w*eval|\w+_exec|ObjectSpace)\b/.freeze
    # A method inside one of these sees other constants.
    NESTING = %i[CLASS MODULE SCLASS].freeze
    MAGIC_COMMENTS = /\A(?:\s*#.*\n)*/.freeze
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
        text = File.read(path, encoding: 'BOM|UTF-8')
        source = new(text, function.plain_methods(path)).source(function.entry(choice))
        function.with_methods(&Puppet::Pops::Loader::RubyFunctionInstantiator.evaluate(Patterns.hoist(source), path))
      rescue SyntaxError, StandardError
        nil
      end
    end

    def initialize(text, methods)
      @text = text
      @lines = text.b.lines
      @definitions = definitions(RubyVM::AbstractSyntaxTree.parse(text), methods)
      # The key may be passed on to these.
      @names = @definitions.map { |definition| definition.children.first }
      @parameters = methods.values_at(*@names).flat_map { |method| method.parameters.map(&:last) }
      @insertions = []
    end

    # A proc that defines the methods, each on its own lines. No other code of the file runs again.
    def source(entry)
      raise Unsuited unless @names.include?(entry)

      preamble = @text.b[MAGIC_COMMENTS]
      source = @definitions.inject("#{preamble}proc {") do |code, definition|
        code + ("\n" * (definition.first_lineno - 1 - code.count("\n"))) + guarded(definition)
      end
      "#{source}\n}".force_encoding(@text.encoding)
    end

    private

    def definitions(node, methods)
      return [] if NESTING.include?(node.type)
      return node.children.grep(Node).flat_map { |child| definitions(child, methods) } unless node.type == :DEFN

      methods[node.children.first]&.source_location&.last == node.first_lineno ? [node] : []
    end

    def guarded(definition)
      lines = @lines[(definition.first_lineno - 1)...definition.last_lineno].map(&:dup)
      lines.last.slice!(definition.last_column..)
      raise Unsuited if REFLECTION.match?(lines.join)

      insertions(definition).reverse_each do |line, column, code|
        lines[line - definition.first_lineno].insert(column, code)
      end
      "#{lines.join[definition.first_column..]};"
    end

    def insertions(definition)
      @insertions.clear
      visit(definition.children.last)
      @insertions.sort_by.with_index { |(line, column), index| [line, column, index] }
    end

    def visit(node)
      raise Unsuited if UNSUITED.include?(node.type)

      if parameter?(node) then wrap(node, 'used') { check_spelling(node) }
      elsif node.type == :FCALL && @names.include?(node.children.first) then visit_passed(node.children.last)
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
