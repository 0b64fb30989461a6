# frozen_string_literal: true

module Bunraku
  # A Puppet lambda as a Ruby block, and the reverse.
  class Lambda < Proc
    def self.with_arity(min, max)
      new { |*arguments| Bunraku.ask(:block, arguments) }.tap { |block| block.counts = [min, max] }
    end

    # Gives the result in an array, or nil when there is no such function.
    def self.call_function(scope, name, arguments, block)
      return Bunraku.ask(:function, scope, name.to_s, Array(arguments), nil) unless block

      Bunraku.observe(:unrepeatable)
      kinds = block.parameters.map(&:first)
      counts = [kinds.count(:req), kinds.include?(:rest) ? nil : kinds.count(:req) + kinds.count(:opt)]
      begin
        Bunraku.ask(:function, scope, name.to_s, Array(arguments), [Requests.blocks.push(block).size - 1, *counts])
      ensure
        Requests.blocks.pop
      end
    end

    attr_writer :counts

    def parameters
      min, max = @counts
      (([:req] * min) + (max ? [:opt] * (max - min) : [:rest])).each_with_index.map { |kind, n| [kind, :"p#{n}"] }
    end

    def arity
      min, max = @counts
      min == max ? min : -min - 1
    end
  end

  # Loads functions of the modern API.
  module Modern
    class << self
      def load(name, path)
        Loader.load_once(path, "modern #{name}") do |text|
          created = Puppet::Pops::Loader::RubyFunctionInstantiator.evaluate(text, path)
          unless created.is_a?(Class) && created < Puppet::Functions::Function
            raise ArgumentError, "The code loaded from #{path} did not produce a Function class when evaluated"
          end
          next Handle.new(instantiate(created)) if created.name == name

          raise ArgumentError,
                "The code loaded from #{path} produced mis-matched name, expected '#{name}', got #{created.name}"
        end
      end

      # For a call. The compiler has had what the loading observed from `describe`.
      def fetch(name, path)
        (@handles ||= {})[path] ||= Call.current.once { load(name, Loader.absolute(path)) }.then do |handle, seen|
          handle.marks = seen.marks
          handle
        end
      end

      private

      def instantiate(function)
        function.instance.tap { |instance| Bunraku.observe(:stateful, nil) if instance.instance_variables.any? }
      end
    end

    # A function's instance, as the compiler uses it.
    class Handle
      # Stands for a lookup context among the arguments of a call that passes through the compiler.
      PLACEHOLDER = :'Puppet::LookupContext'

      attr_accessor :marks

      def initialize(function, marks = nil)
        @function = function
        @marks = marks
        @dispatcher = function.class.dispatcher
      end

      def description
        dispatches_itself = @function.method(:call).owner != Puppet::Functions::Function
        [@function.class.aliases, @dispatcher.dispatchers.map(&:description), dispatches_itself]
      end

      # The name of the method behind a signature.
      def entry(choice)
        @dispatcher.dispatchers[choice].description.first.to_sym if choice
      end

      # The file and line of that method, if it keeps no state, gets nothing but the arguments, and has Ruby's `raise`.
      def place(choice)
        return if !choice || @marks.stateful? || @dispatcher.dispatchers[choice].injects?

        @function.method(entry(choice)).source_location if @function.method(:raise).owner == Kernel
      end

      # By name, the methods that this file gives it whose parameters take one argument each.
      def plain_methods(path)
        names = @function.class.instance_methods(false) + @function.class.private_instance_methods(false)
        methods = names.map { |name| @function.method(name) }.select { |method| method.source_location&.first == path }
        plain = methods.select { |method| method.parameters.all? { |kind, name| name && %i[req opt].include?(kind) } }
        plain.to_h { |method| [method.name, method] }
      end

      # A copy in which the block has defined methods anew.
      def with_methods(&definitions)
        Handle.new(@function.dup.tap { |copy| copy.singleton_class.class_eval(&definitions) }, @marks)
      end

      # `choice` is the position of the signature that the compiler chose, unless the function overrides `call`.
      def invoke(choice, arguments, block)
        Call.current.inherit(@marks)
        arguments.map! { |argument| PLACEHOLDER.equal?(argument) ? lent_context : argument }
        scope = Puppet::Parser::Scope.new(:caller)
        return instance.call(scope, *arguments, &block) unless choice

        @dispatcher.dispatchers[choice].invoke(instance, scope, arguments, block)
      end

      private

      # What one node leaves in it is not for the next.
      def instance
        @marks.stateful? ? Worker.session[self] ||= @function.class.instance : @function
      end

      def lent_context
        Bunraku.observe(:unrepeatable)
        Puppet::Pops::Lookup::Context.current
      end
    end
  end
end

module Puppet
  # The modern function API.
  module Functions
    extend Bunraku::Namespace

    def self.create_function(name, base = Function, &body)
      function = Class.new(base)
      function.define_singleton_method(:name) { name.to_s }
      function.class_eval(&body)
      function.dispatcher.add_default(function) if function.dispatcher.dispatchers.empty?
      function
    rescue StandardError => e
      raise ArgumentError, "Function Load Error for function '#{name}': #{e.message}", e.backtrace
    end

    # One signature, and the method behind it. Types stay as source, for the compiler to read.
    class Dispatch
      include Bunraku::Partial

      def initialize(method, describes_mismatch: false)
        @method = method
        @describes_mismatch = describes_mismatch
        @parameters = []
        @injections = []
        @block = @return_type = nil
      end

      { required: %i[param required_param], optional: %i[optional_param],
        repeated: %i[repeated_param optional_repeated_param],
        required_repeated: %i[required_repeated_param] }.each do |kind, words|
        words.each { |word| define_method(word) { |type, name| add_parameter(kind, type, name) } }
      end

      { block_param: true, required_block_param: true, optional_block_param: false }.each do |word, required|
        define_method(word) { |*type_and_name| @block = [type_and_name[-2]&.to_s || 'Callable', required] }
      end

      def return_type(type)
        @return_type = type.to_s
      end

      def scope_param
        @injections << [@parameters.size + @injections.size, :scope]
      end

      def cache_param
        @injections << [@parameters.size + @injections.size, :cache]
      end

      def injects?
        @injections.any?
      end

      def description
        [@method.to_s, @parameters, @block, @return_type, @describes_mismatch]
      end

      def invoke(function, scope, arguments, block)
        @injections.each do |index, what|
          arguments = arguments.dup.insert([index, arguments.size].min, what == :scope ? scope : Cache.shared)
        end
        raise ArgumentError, "'#{function.class.name}' #{function.send(@method, *arguments)}" if @describes_mismatch

        function.send(@method, *arguments, &block)
      end

      private

      def add_parameter(kind, type, name)
        earlier = @parameters.last&.first
        raise ArgumentError, 'Parameters cannot be added after a block parameter' if @block
        raise ArgumentError, 'Parameters cannot be added after a repeated parameter' if earlier&.end_with?('repeated')
        raise ArgumentError, "Parameter name argument must be a Symbol. Got #{name.class}" if name.is_a?(String)
        if earlier == :optional && kind.start_with?('required')
          raise ArgumentError, 'A required parameter cannot be added after an optional parameter'
        end

        @parameters << [kind, type.to_s, name.to_s]
      end
    end

    # A function's signatures.
    class Dispatcher
      include Bunraku::Partial
      KINDS = { req: :param, opt: :optional_param, rest: :repeated_param }.freeze

      def dispatchers
        @dispatchers ||= []
      end

      def add_default(function)
        method = function.name.split('::').last
        unless function.method_defined?(method)
          raise ArgumentError, 'Function Creation Error, cannot create a default dispatcher for function ' \
                               "'#{method}', no method with this name found"
        end

        parameters = function.instance_method(method).parameters.select { |kind,| KINDS.key?(kind) }
        dispatchers << Dispatch.new(method)
        parameters.sort_by.with_index { |(kind), index| [KINDS.keys.index(kind), index] }
                  .each { |kind, name| dispatchers.last.public_send(KINDS[kind], 'Any', name || :argument) }
      end

      def dispatch(function, scope, arguments, &block)
        dispatchers[Bunraku.ask(:dispatch, arguments)].invoke(function, scope, arguments, block)
      end
    end

    # What `cache_param` passes: a hash for each function, for one compile.
    class Cache
      include Bunraku::Partial

      def self.shared
        Bunraku.observe(:unrepeatable)
        Bunraku::Worker.session[:function_cache] ||= new
      end

      def retrieve(owner)
        (@hashes ||= {}.compare_by_identity)[owner] ||= {}
      end
    end

    # Collects the aliases of `local_types`.
    Aliases = Struct.new(:sources) do
      def type(source)
        sources << source
      end
    end

    # What `create_function` derives from.
    class Function
      class << self
        # Puppet passes a scope and a loader.
        def instance
          new(Parser::Scope.new(:top), Object.new.extend(Bunraku::Partial))
        end

        def dispatcher
          @dispatcher ||= Dispatcher.new
        end

        def aliases
          @aliases ||= []
        end

        def dispatch(method, &signature)
          dispatcher.dispatchers << Dispatch.new(method).tap { |dispatch| dispatch.instance_eval(&signature) }
        end

        def argument_mismatch(method, &signature)
          dispatch = Dispatch.new(method, describes_mismatch: true)
          dispatcher.dispatchers << dispatch.tap { dispatch.instance_eval(&signature) }
        end

        def local_types(&definitions)
          Aliases.new(aliases).instance_eval(&definitions)
          aliases.map { |source| source[/\w+(?:::\w+)*/] }.each do |type|
            define_method("type_#{type}") { Bunraku.ask(:type, type, self.class.aliases) }
          end
        end
      end

      def initialize(_closure_scope, _loader); end

      def call(scope, *arguments, &block)
        self.class.dispatcher.dispatch(self, scope, arguments, &block)
      end

      def closure_scope
        Parser::Scope.new(:top)
      end

      def call_function(name, *arguments, &block)
        closure_scope.call_function(name, arguments, &block)
      end

      def loader
        Bunraku.unsupported("a function's loader")
      end

      def inspect
        "#<#{self.class.name}>"
      end
    end

    # A function that can reach its caller's scope.
    class InternalFunction < Function
      def call_function_with_scope(scope, name, *arguments, &block)
        scope.call_function(name, arguments, &block)
      end
    end
  end

  module Pops
    module Loader
      extend Bunraku::Namespace
    end
  end
end
