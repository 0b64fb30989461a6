# frozen_string_literal: true

module Bunraku
  # Finds the code that can change only an instance of a module's own class.
  module PlainObjects
    Node = RubyVM::AbstractSyntaxTree::Node
    # Instances of these last without anything in the file holding them.
    LASTING = /\b(?:Puppet|Module|Class|BasicObject|Singleton)\b/.freeze
    # A method with one of these may act on another object.
    REACHING = /\b(?:instance_(?:eval|exec|variable_set)|def\s+\S+\.|class\s*<<)/.freeze

    class << self
      # The text without the instance methods and accessors of those classes, and without any constructor: what that
      # sets outlives a call only if something holds the object.
      def without_methods(text)
        lines = text.scrub.lines
        tree = RubyVM::AbstractSyntaxTree.parse(lines.join)
        (members(tree, lines) + constructors(tree)).each do |member|
          span = (member.first_lineno - 1)...member.last_lineno
          lines.fill("\n", span) if alone?(member, lines) && !REACHING.match?(lines[span].join)
        end
        lines.join
      rescue SyntaxError
        text
      end

      def statements(scope)
        body = scope.children.last
        (body&.type == :BLOCK ? body.children : [body]).compact
      end

      private

      def members(node, lines)
        return [] if !node.is_a?(Node) || LASTING.match?(heading(node, lines))

        own = node.type == :CLASS ? statements(node.children.last).select { |child| member?(child) } : []
        own + node.children.flat_map { |child| members(child, lines) }
      end

      def constructors(node)
        return [node] if node.type == :DEFN && node.children.first == :initialize

        node.children.grep(Node).flat_map { |child| constructors(child) }
      end

      def heading(node, lines)
        lines[node.first_lineno - 1] if %i[CLASS MODULE].include?(node.type)
      end

      def member?(node)
        node.type == :DEFN || (node.type == :FCALL && node.children.first.start_with?('attr_'))
      end

      def alone?(node, lines)
        before = lines[node.first_lineno - 1].byteslice(0, node.first_column)
        after = lines[node.last_lineno - 1].byteslice(node.last_column..)
        "#{before}#{after}".strip.empty?
      end
    end
  end
end
