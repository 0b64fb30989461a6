# frozen_string_literal: true

module Bunraku
  # Ruby compiles `/a#{b}/` each time that it gets there, which in a loop costs more than all else. Here modules'
  # code is changed to compile each such pattern once for each text.
  module Patterns
    SUSPECT = %r{(?:[(~,=|&!\[]|\bwhen)\s*(?:/|%r.)[^\n]*\#\{}.freeze
    MOST_PER_PLACE = 4096
    Node = RubyVM::AbstractSyntaxTree::Node
    # How code prepares a text for a pattern. The last two also set `$~`, so only a match that sets it again hides
    # that they were left out.
    PREPARING = %i[chomp delete downcase strip tr upcase].freeze
    REPLACING = %i[gsub sub].freeze
    LITERALS = %i[STR LIT].freeze
    VARIABLES = %i[LVAR DVAR IVAR].freeze
    # For each place in the code, its patterns by their texts.
    KNOWN = [] # rubocop:disable Style/MutableConstant

    class << self
      # The same program, line for line.
      def hoist(text)
        return text unless text.valid_encoding? && SUSPECT.match?(text)

        lines = text.b.lines
        found = literals(RubyVM::AbstractSyntaxTree.parse(text)).sort_by { |literal,| -literal.first_column }
        found.each { |literal, methods| rewrite(lines[literal.first_lineno - 1], literal, methods) }
        lines.join.force_encoding(text.encoding).tap { |changed| RubyVM::InstructionSequence.compile(changed) }
      rescue SyntaxError
        text
      end

      def fetch(place, part)
        return yield(part) unless String === part # rubocop:disable Style/CaseEquality

        known = KNOWN[place]
        known[part] || (known.size < MOST_PER_PLACE ? known[part] = yield(part) : yield(part))
      end

      def text(part)
        String === part ? part : "#{part}" # rubocop:disable Style/CaseEquality, Style/RedundantInterpolation
      end

      private

      # Each with the methods that need not run again for it. Not under `/o`, and not alone in a condition, where a
      # literal matches `$_`.
      def literals(node, methods = PREPARING)
        return [] if !node.is_a?(Node) || node.type == :ONCE || implicit_match?(node)
        return node.first_lineno == node.last_lineno ? [[node, methods]] : [] if node.type == :DREGX

        methods = %i[MATCH2 MATCH3].include?(node.type) ? PREPARING + REPLACING : PREPARING
        node.children.flat_map { |child| literals(child, methods) }
      end

      def implicit_match?(node)
        node.type == :MATCH2 && node.children[1].type == :GVAR
      end

      # The variable that alone decides the value of `text.downcase` or `Regexp.escape(text)`.
      def subject(code, methods)
        return code if VARIABLES.include?(code.type)

        receiver, method, list = code.children
        arguments = (listed(list) if code.type == :CALL) or return
        return subject(arguments.first, methods) if quoting?(receiver, method) && arguments.one?

        subject(receiver, methods) if methods.include?(method) && arguments.all? { |it| LITERALS.include?(it.type) }
      end

      # Nil for arguments with a splat or a block.
      def listed(arguments)
        return [] unless arguments

        arguments.children.compact if arguments.type == :LIST
      end

      def quoting?(receiver, method)
        receiver.type == :CONST && receiver.children == [:Regexp] && %i[escape quote].include?(method)
      end

      def cut(line, *columns)
        columns.each_cons(2).map { |from, to| line[from...to] }
      end

      # Only a literal with one interpolation.
      def rewrite(line, literal, methods)
        span = literal.first_column...literal.last_column
        inner = literal.children.grep(Node).find { |child| child.type == :EVSTR } or return
        before, interpolation, after = cut(line, span.begin, inner.first_column, inner.last_column, span.end)
        code = interpolation[/\A\#\{(.+)\}\z/, 1]
        return unless code && before.start_with?('/', '%r') && !/\#[{@$]/.match?(before + after)

        variable, interpolation = split(line, inner, methods) || [nil, "\#{__part}"]
        line[span] = " #{fetching(variable, code, before + interpolation + after)}"
      end

      # A variable can be read twice, which saves the call.
      def fetching(variable, code, literal)
        place = (KNOWN << {}).size - 1
        key = variable || "#{name}.text((#{code}))"
        call = "#{name}.fetch(#{place}, #{key}) { |__part| #{literal} }"
        variable ? "(#{name}::KNOWN[#{place}][#{key}] || #{call})" : call
      end

      # The subject, and the interpolation with a parameter in its place.
      def split(line, inner, methods)
        code = inner.children.first
        variable = (subject(code, methods) if code&.type == :CALL || VARIABLES.include?(code&.type)) or return
        head, key, tail = cut(line, inner.first_column, variable.first_column, variable.last_column, inner.last_column)
        [key, "#{head}__part#{tail}"]
      end
    end
  end
end
