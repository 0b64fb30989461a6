# frozen_string_literal: true

module Bunraku
  # Calls a function with holes in place of its hashes' values, so that one answer serves for any values.
  #
  # A hole can be tested for being there. Any other use ends the call.
  module Outline
    # Code of these parts changes nothing, and can tell nothing of a value without calling one of its methods, as
    # `Hash ===` could.
    SYNTAX = (Holes::SYNTAX + %i[RETURN]).freeze
    METHODS = %i[! != == < <= > >= + [] each empty? has_key? include? is_a? key? keys kind_of? length member? nil?
                 size].freeze
    KIND_TESTS = %i[is_a? kind_of?].freeze
    CONSTANTS = %i[CONST COLON2 COLON3].freeze
    # A call that fails is made again with its values, so its message does not matter.
    IN_MESSAGES = %i[class inspect].freeze

    @methods = {}

    class << self
      # Gives the result in an array, or nil if no outline will do. `place` is the file and line of the function's body,
      # and the block calls it.
      def call(place, arguments)
        methods = @methods.fetch(place) { @methods[place] = called_at(*place) }
        return if !methods || Call.current.stateful? || Holes.redefined?(methods)

        catch(:inspected) { boxed(yield(arguments.map { |argument| with_holes(argument) })) }
      rescue StandardError, SyntaxError
        nil
      end

      private

      def with_holes(argument)
        return argument unless argument.is_a?(Hash)

        argument.transform_values { |value| :hole.equal?(value) ? Holes::Opaque.new(nil) : value }
      end

      def boxed(result)
        case result
        when nil, true, false, Integer, Float, String then [result]
        end
      end

      # The methods that the code which starts on a line calls. Nil unless it is plain.
      def called_at(path, line)
        bodies = scopes_within(RubyVM::AbstractSyntaxTree.parse(Template.read(path)), line)
        called = []
        return unless bodies.any? && bodies.all? { |body| plain?(body, METHODS, called) }

        (called - IN_MESSAGES) | Holes::IMPLIED | [:raise]
      end

      def scopes_within(node, line)
        node.children.grep(Holes::Node).flat_map do |child|
          child.type == :SCOPE && child.first_lineno == line ? [child] : scopes_within(child, line)
        end
      end

      def plain?(node, methods, called)
        parts = node.children.grep(Holes::Node)
        if node.type == :FCALL
          node.children.first == :raise && plain_arguments?(parts.first, METHODS + IN_MESSAGES, called)
        elsif Holes::CALLS.include?(node.type)
          plain_call?(*node.children, methods, called)
        else
          SYNTAX.include?(node.type) && parts.all? { |part| plain?(part, methods, called) }
        end
      end

      def plain_call?(receiver, name, arguments, methods, called)
        return false unless methods.include?(called.push(name).last) && plain?(receiver, methods, called)

        return plain_arguments?(arguments, methods, called) if KIND_TESTS.include?(name)

        !arguments || plain?(arguments, methods, called)
      end

      # Each may be the name of a class too.
      def plain_arguments?(list, methods, called)
        list&.type == :LIST && list.children.compact.all? { |part| constant?(part) || plain?(part, methods, called) }
      end

      def constant?(node)
        CONSTANTS.include?(node.type) && node.children.grep(Holes::Node).all? { |owner| constant?(owner) }
      end
    end
  end
end
