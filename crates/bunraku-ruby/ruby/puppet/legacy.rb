# frozen_string_literal: true

module Bunraku
  # Functions of the legacy API, which run as methods of a scope.
  module Legacy
    # Puppet's own, which the compiler provides.
    BUILT_IN = %w[
      alert contain create_resources crit debug digest emerg err fail file fqdn_rand generate include info
      inline_template md5 notice realize require scanf sha1 sha256 shellquote sprintf tag tagged template versioncmp
      warning
    ].freeze
    # Puppet's own that refuse to be called this way.
    MODERN_ONLY = %w[
      assert_type binary_file break defined dig each epp filter find_file hiera hiera_array hiera_hash hiera_include
      inline_epp lest lookup map match new next reduce regsubst return reverse_each slice split step strftime then
      type with
    ].freeze

    # A function from a module.
    class Function
      attr_reader :arity

      def initialize(name, options, body)
        @name = name
        @arity = options[:arity] || -1
        @rvalue = options[:type] == :rvalue
        # Another module's function of this name may take the method's place.
        defined = Puppet::Parser::Scope.define_method("real_function_#{name}", &body)
        @method = Puppet::Parser::Scope.instance_method(defined)
      end

      def rvalue?
        @rvalue
      end

      # The file and line of its code.
      def place(_choice)
        @method.source_location
      end

      def description
        [[], [], true]
      end

      def call(scope, arguments)
        Legacy.check_array(arguments)
        check_count(arguments.size)
        result = @method.bind_call(scope, arguments)
        copy(result) if @rvalue
      end

      private

      def check_count(count)
        return if arity.negative? ? count >= -arity - 1 : count == arity

        expected = arity.negative? ? "minimum #{-arity - 1}" : arity
        raise ArgumentError, "#{@name}(): Wrong number of arguments given (#{count} for #{expected})"
      end

      def copy(value)
        case value
        when :undef then nil
        when Array then value.map { |item| copy(item) }
        when Hash then value.to_h { |key, item| [copy(key), copy(item)] }
        else value
        end
      end
    end

    # One of Puppet's own.
    BuiltIn = Struct.new(:name) do
      def call(scope, arguments)
        Legacy.check_array(arguments)
        return scope.call_function(name, arguments) if BUILT_IN.include?(name)

        raise Puppet::ParseError, "#{name}() can only be called using the 4.x function API. See Scope#call_function"
      end
    end

    @functions = {}
    @fetched = {}

    class << self
      attr_reader :functions

      def find(name)
        path = Loader.find_all("puppet/parser/functions/#{name}.rb").first unless BUILT_IN.include?(name)
        return load(name, path) if path

        BuiltIn.new(name) if BUILT_IN.include?(name) || MODERN_ONLY.include?(name)
      end

      def load(name, path)
        Loader.load_once(path, "legacy #{name}") do |text|
          Puppet::Pops::Loader::RubyFunctionInstantiator.evaluate(text, path)
          functions.delete(name)
        end
      end

      # A call from a manifest is stricter about the file than a call from Ruby.
      def load_checked(name, path)
        refuse_methods(path)
        load(name, path) or
          raise ArgumentError, "The code loaded from #{path} does not define the legacy function '#{name}'"
      end

      # For a call. The compiler has had what the loading observed from `describe`.
      def fetch(name, path)
        function, marks = @fetched[path] ||=
          Call.current.once { load(name, Loader.absolute(path)) }.then { |loaded, seen| [loaded, seen.marks] }
        Call.current.inherit(marks)
        function
      end

      # A function's instance variables are those of its caller's scope.
      def scope
        fresh = Puppet::Parser::Scope.new(:caller)
        return fresh unless Call.current.stateful?

        Worker.session[[:scope, Call.current.ask_aside(:scope_resource, :caller)]] ||= fresh
      end

      def check_array(arguments)
        return if arguments.is_a?(Array)

        raise ArgumentError, 'custom functions must be called with a single array that contains the arguments. ' \
                             'For example, function_example([1]) instead of function_example(1)'
      end

      private

      def refuse_methods(path)
        text = File.read(path, encoding: Encoding::UTF_8)
        return unless /^\s*def\s/.match?(text.scrub)

        (line,), = Ripper.lex(text).find { |_, kind, word| kind == :on_kw && word == 'def' }
        raise SecurityError, "Illegal method definition in source #{path} on line #{line} in legacy function" if line
      end
    end
  end
end

module Puppet
  module Parser
    # The legacy function API.
    module Functions
      extend Bunraku::Namespace

      # Functions are loaded when they are first called, so this has only to tell whether one exists.
      class Autoloader
        include Bunraku::Partial

        def load(name, _environment = nil)
          !Bunraku::Legacy.find(name.to_s).nil?
        end
        alias loaded? load

        def loadall(_environment = nil); end
      end

      class << self
        def newfunction(name, options = {}, &body)
          type = options[:type] || :statement
          raise DevError, "Invalid statement type #{type.inspect}" unless %i[statement rvalue].include?(type)

          # The file's local variables outlive a call.
          Bunraku.observe(:stateful, body.source_location.first) unless body.binding.local_variables.empty?
          function = Bunraku::Legacy.functions[name.to_s] = Bunraku::Legacy::Function.new(name, options, body)
          { arity: function.arity, type: type, name: "function_#{name}" }
        end

        def function(name, _environment = nil)
          Bunraku::Legacy.find(name.to_s) ? "function_#{name}" : false
        end

        def autoloader
          Autoloader.new
        end
      end
    end
  end
end
