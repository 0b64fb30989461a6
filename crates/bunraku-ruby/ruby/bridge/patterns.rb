# frozen_string_literal: true

module Bunraku
  # Ruby compiles `/a#{b}/` each time that it gets there, which in a loop costs more than all else. Here modules'
  # code is changed to compile each such pattern once for each text.
  module Patterns
    SUSPECT = %r{(?:[(~,=|&!\[]|\bwhen)\s*(?:/|%r.)[^\n]*\#\{}.freeze
    MOST_PER_PLACE = 4096
    Node = RubyVM::AbstractSyntaxTree::Node

    @places = []

    class << self
      # The same program, line for line.
      def hoist(text)
        return text unless text.valid_encoding? && SUSPECT.match?(text)

        lines = text.b.lines
        literals(RubyVM::AbstractSyntaxTree.parse(text)).sort_by(&:first_column).reverse_each do |literal|
          rewrite(lines[literal.first_lineno - 1], literal)
        end
        lines.join.force_encoding(text.encoding).tap { |changed| RubyVM::InstructionSequence.compile(changed) }
      rescue SyntaxError
        text
      end

      def fetch(place, part)
        part = "#{part}" unless String === part # rubocop:disable Style/CaseEquality, Style/RedundantInterpolation
        known = @places[place]
        known[part] || (known.size < MOST_PER_PLACE ? known[part] = yield(part) : yield(part))
      end

      private

      # Not under `/o`, and not alone in a condition, where a literal matches `$_`.
      def literals(node)
        return [] if !node.is_a?(Node) || node.type == :ONCE || implicit_match?(node)
        return node.first_lineno == node.last_lineno ? [node] : [] if node.type == :DREGX

        node.children.flat_map { |child| literals(child) }
      end

      def implicit_match?(node)
        node.type == :MATCH2 && node.children[1].type == :GVAR
      end

      def cut(line, *columns)
        columns.each_cons(2).map { |from, to| line[from...to] }
      end

      # Only a literal with one interpolation.
      def rewrite(line, literal)
        span = literal.first_column...literal.last_column
        inner = literal.children.grep(Node).find { |child| child.type == :EVSTR } or return
        before, interpolation, after = cut(line, span.begin, inner.first_column, inner.last_column, span.end)
        code = interpolation[/\A\#\{(.+)\}\z/, 1]
        return unless code && before.start_with?('/', '%r') && !/\#[{@$]/.match?(before + after)

        @places << {}
        line[span] = " Bunraku::Patterns.fetch(#{@places.size - 1}, (#{code})) { |__part| #{before}\#{__part}#{after} }"
      end
    end
  end
end
