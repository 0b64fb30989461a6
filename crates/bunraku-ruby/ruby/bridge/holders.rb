# frozen_string_literal: true

module Bunraku
  # Tells from a file's syntax tree what holds its variables, and so how long they last.
  class Holders
    Node = RubyVM::AbstractSyntaxTree::Node
    # Code inside one of these has a `self` of its own.
    OTHER_SELF = %i[CLASS DEFN DEFS MODULE SCLASS].freeze
    CALLED_LATER = %i[DEFN DEFS ITER LAMBDA].freeze
    INSTANCE_VARIABLES = %i[IASGN IVAR].freeze
    LOAD_PATH = %i[$: $LOAD_PATH].freeze

    def initialize(ruby)
      @tree = RubyVM::AbstractSyntaxTree.parse(ruby.scrub)
    end

    # Whether every instance variable is a modern function's, or that of a legacy function's scope.
    def only_the_function?
      methods = blocks_of(:create_function).flat_map { |block| PlainObjects.statements(block) }
      methods.select! { |node| node.type == :DEFN }
      held = (methods + blocks_of(:newfunction)).flat_map { |body| own(body) }
      [held, all].map { |nodes| nodes.count { |node| INSTANCE_VARIABLES.include?(node.type) } }.uniq.one?
    end

    # Whether a call may change where `require` looks, as opposed to the loading of the file.
    def load_path_in_call?
      later = all.select { |node| CALLED_LATER.include?(node.type) }.flat_map { |node| within(node) }
      later.any? { |node| node.type == :GVAR && LOAD_PATH.include?(node.children.first) }
    end

    private

    def all
      @all ||= within(@tree)
    end

    def blocks_of(method)
      calls = all.select { |node| node.type == :ITER }.map(&:children)
      calls.filter_map { |call, block| block if call.children.include?(method) }
    end

    def within(node)
      node.children.grep(Node).flat_map { |child| [child, *within(child)] }
    end

    def own(node)
      node.children.grep(Node).flat_map { |child| OTHER_SELF.include?(child.type) ? [child] : [child, *own(child)] }
    end
  end
end
