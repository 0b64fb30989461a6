# frozen_string_literal: true

module Bunraku
  # What stencils and outlines share: objects that stand for values, and the code that cannot tell them apart unseen.
  module Holes
    Node = RubyVM::AbstractSyntaxTree::Node
    SYNTAX = %i[SCOPE ARGS BLOCK BEGIN IF UNLESS AND OR ITER NEXT LASGN DASGN DASGN_CURR MASGN LVAR DVAR NIL TRUE FALSE
                LIT STR DSTR EVSTR LIST ZLIST HASH].freeze
    CALLS = %i[CALL QCALL OPCALL].freeze
    # What Ruby itself calls on values, and whose values those are. A module may have redefined any of it.
    IMPLIED = %i[== === <=> each inspect to_s].freeze
    KINDS = [String, Array, Hash, Integer, Float, NilClass, TrueClass, FalseClass].freeze

    # Any use ends the code, with the name of the variable that this is a part of.
    class Opaque < BasicObject
      (instance_methods - %i[! __send__ __id__]).each { |name| undef_method(name) }

      def initialize(variable)
        @variable = variable
      end

      def method_missing(*)
        ::Kernel.throw :inspected, @variable
      end

      def respond_to_missing?(*)
        ::Kernel.throw :inspected, @variable
      end
    end

    # Tells of each class or module that gains methods.
    module Watching
      private

      def method_added(name)
        Holes.note(self) { [name] }
        super
      end

      def append_features(owner)
        Holes.note(owner) { instance_methods }
        super
      end

      def prepend_features(owner)
        Holes.note(owner) { instance_methods }
        super
      end
    end

    @redefined = []

    # Whether a module has its own version of one of these methods, for any kind of value.
    def self.redefined?(names)
      (@redefined & names).any?
    end

    def self.note(owner)
      @redefined |= yield if KINDS.any? { |kind| kind <= owner }
    end

    Module.prepend(Watching)
  end
end
