# frozen_string_literal: true

module Bunraku
  # Renders a template with holes in place of strings, so that one rendering serves for any strings.
  #
  # A hole can be tested for being there, and copied to the output. Any other use ends the rendering.
  module Stencil
    # Code of these parts changes nothing, and can tell nothing of a string without calling one of its methods.
    # `eql?` could, and so could `String ===` and the operators that treat arrays as sets.
    SYNTAX = (Holes::SYNTAX + %i[CASE WHEN IVAR]).freeze
    METHODS = %i[__add ! != == < <= > >= + [] any? capitalize compact downcase each each_key each_pair each_value
                 each_with_index empty? fetch first flatten freeze has_key? include? is_a? join key? keys kind_of? last
                 length map nil? size sort split to_i to_s upcase values].freeze
    CONSTANTS = %i[Array Hash].freeze

    # Leaves `to_s` to the output.
    module Inserting
      def add_insert_cmd(out, content)
        out.push("_erbout.__add((#{content}))")
      end
    end

    # A string that is not empty.
    class Hole < Holes::Opaque
      attr_reader :__number

      def initialize(variable, number)
        super(variable)
        @__number = number
      end

      def nil?
        false
      end
      alias empty? nil?
    end

    # Texts, with the number of a hole between each two.
    class Output < Holes::Opaque
      attr_reader :__parts

      def initialize
        super(nil)
        @__parts = [+'']
      end

      def __add(value)
        case value
        when Hole then @__parts.push(value.__number, +'')
        else @__parts.last << value.to_s
        end
        self
      end
    end

    @compiled = {}

    class << self
      # Gives the output's parts, or the name of a variable whose strings are needed, or nil if no stencil will do.
      def render(path, variables)
        wrapper, methods = @compiled.fetch(path) { @compiled[path] = compile(path) }
        catch(:inspected) { parts(wrapper.new, variables) } if wrapper && !Holes.redefined?(methods)
      rescue StandardError, SyntaxError
        nil
      end

      private

      def parts(template, variables)
        holes = []
        variables.each { |name, value| template.instance_variable_set("@#{name}", with_holes(value, name, holes)) }
        template.instance_variable_set(:@__output, Output.new)
        template.__render.__parts
      end

      def with_holes(value, name, holes)
        case value
        when :hole then holes.push(Hole.new(name, holes.size)).last
        when Array then value.map { |item| with_holes(item, name, holes) }
        when Hash then value.transform_values { |item| with_holes(item, name, holes) }
        else value
        end
      end

      def compile(path)
        text = Template.read(path)
        source, encoding = ErbSource.of(text, '@__output', '__add') { |compiler| compiler.extend(Inserting) }
        return if /@__|__add|__[A-Z]+__/.match?(text) || encoding != Encoding::UTF_8

        methods = []
        return unless plain?(RubyVM::AbstractSyntaxTree.parse(source.force_encoding(encoding)), methods)

        [Class.new { class_eval([Template::OPENING, source, 'end'].join("\n"), path) }, methods | Holes::IMPLIED]
      end

      # Adds the methods that the code calls to `called`.
      def plain?(node, called)
        allowed = case node.type
                  when *Holes::CALLS then METHODS.include?(called.push(node.children[1]).last)
                  when :CONST then CONSTANTS.include?(node.children.first)
                  else SYNTAX.include?(node.type)
                  end
        allowed && node.children.grep(node.class).all? { |child| plain?(child, called) }
      end
    end
  end
end
