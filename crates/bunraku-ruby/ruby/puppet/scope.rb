# frozen_string_literal: true

module Puppet
  # A reference to a resource.
  class Resource
    extend Bunraku::Namespace
    include Bunraku::Partial
    include Bunraku::Exportable

    class << self
      def type_and_title(type, title)
        type, title = split_reference(type) if title.nil?
        type = capitalized(type.to_s.empty? ? 'class' : type)
        return [type, title] unless type == 'Class'

        [type, title.to_s.empty? ? :main : capitalized(title)]
      end

      private

      def split_reference(text)
        parts = /\A([^\[\]]+)\[(.+)\]\z/m.match(text) if text.is_a?(String)
        parts&.captures or
          raise ArgumentError, "No title provided and #{text.inspect} is not a valid resource reference"
      end

      def capitalized(name)
        name.to_s.split('::').map(&:capitalize).join('::')
      end
    end

    attr_reader :type, :title
    alias name title

    def initialize(type, title = nil)
      @type, @title = Resource.type_and_title(type, title)
    end

    def to_s
      "#{type}[#{title}]"
    end
    alias ref to_s

    def ==(other)
      other.is_a?(Resource) && type == other.type && title == other.title
    end

    def to_json(*)
      Bunraku.unsupported("#{self.class}#to_json")
    end

    def exported
      [:reference, [type, title.to_s]]
    end

    # The resources declared so far.
    class Catalog
      extend Bunraku::Namespace
      include Bunraku::Partial

      def resource(type, title = nil)
        type, title = type.is_a?(Resource) ? [type.type, type.title] : Resource.type_and_title(type, title)
        Bunraku.ask(:resource, type, title.to_s)&.then { |found| Parser::Resource.new(*found) }
      end

      def resources
        Bunraku.ask(:resources).map { |names| Parser::Resource.new(*names) }
      end

      def classes
        Bunraku.ask(:classes)
      end

      def tags
        Bunraku.ask(:tags)
      end

      def name
        Bunraku.ask(:node)
      end

      def environment
        Puppet[:environment]
      end
    end
  end

  # The node being compiled.
  class Node
    extend Bunraku::Namespace
    include Bunraku::Partial

    # The environment being compiled.
    class Environment
      extend Bunraku::Namespace
      include Bunraku::Partial

      def to_s
        Puppet[:environment]
      end

      def name
        to_s.to_sym
      end

      def module(name)
        Puppet::Module.find(name)
      end
    end

    def name
      Bunraku.ask(:node)
    end

    def environment
      Environment.new
    end
  end

  # A module's folder.
  class Module
    extend Bunraku::Namespace
    include Bunraku::Partial

    def self.find(name, _environment = nil)
      Bunraku.ask(:module, name.to_s)&.then { |path| new(name.to_s, Bunraku::Loader.absolute(path)) }
    end

    attr_reader :name, :path

    def initialize(name, path)
      @name = name
      @path = path
    end

    def metadata
      file = File.join(path, 'metadata.json')
      File.exist?(file) ? JSON.parse(File.read(file)) : {}
    end

    def version
      metadata['version']
    end

    { file: 'files', template: 'templates' }.each do |kind, folder|
      define_method(kind) { |name| File.join(path, folder, *name).then { |found| found if File.exist?(found) } }
    end
  end

  module Parser
    extend Bunraku::Namespace

    # Finds modules' files and templates by the names that manifests use.
    module Files
      extend Bunraku::Namespace

      %i[file template].each do |kind|
        define_singleton_method("find_#{kind}") do |name, _environment|
          next (name if File.exist?(name)) if name.start_with?('/')

          module_name, rest = name.split('/', 2)
          Puppet::Module.find(module_name)&.public_send(kind, rest) if rest
        end
      end
    end

    # A declared resource, which can be read but not changed.
    class Resource < Puppet::Resource
      RELATIONSHIPS = %w[before notify require subscribe].freeze

      def initialize(type, title, details = nil) # rubocop:disable Lint/MissingSuper
        @type = type
        @title = type == 'Class' && title == 'main' ? :main : title
        @details = details
      end

      def [](name)
        name.to_s == 'title' ? title : details[0][name.to_s]
      end

      def to_hash
        set = details[0].compact.to_h do |name, value|
          [name, RELATIONSHIPS.include?(name) && value.is_a?(Array) ? value.flatten.compact : value]
        end
        details[3].merge(set).transform_keys(&:to_sym)
      end

      def keys
        details[0].keys.map(&:to_sym)
      end

      def include?(name)
        details[0].key?(name.to_s)
      end
      alias key? include?
      alias has_key? include?

      def tags
        Bunraku.ask(:resource_tags, type, title.to_s)
      end

      def tagged?(*wanted)
        wanted.flatten.any? { |tag| tags.include?(tag.to_s.downcase) }
      end

      def virtual?
        details[1]
      end
      alias virtual virtual?

      def exported?
        details[2]
      end

      private

      def details
        @details ||= Bunraku.ask(:resource, type, title.to_s).last
      end
    end

    # The compile in progress.
    class Compiler
      extend Bunraku::Namespace
      include Bunraku::Partial

      def node
        Node.new
      end

      def environment
        Node::Environment.new
      end

      def catalog
        Puppet::Resource::Catalog.new
      end

      def findresource(type, title = nil)
        catalog.resource(type, title)
      end

      def resources
        catalog.resources
      end

      def topscope
        Scope.new(:top)
      end
    end

    # The caller's scope, the node's, or the top scope.
    class Scope
      extend Bunraku::Namespace
      include Bunraku::Partial
      include Util::Logging
      include Util::Errors
      include Bunraku::Exportable

      ALWAYS_DEFINED = /\A(?:(?:::)?(?:caller_)?module_name|\d+)\z/.freeze

      # The class or defined type that a scope belongs to.
      Source = Struct.new(:name, :type, :module_name) { include Bunraku::Partial }

      def initialize(which)
        @__which__ = which
      end

      def lookupvar(name, _options = nil)
        unless name.is_a?(String)
          raise ParseError, "Scope variable name #{name.inspect} is a #{name.class}, not a string"
        end

        found = Bunraku.ask(:variable, @__which__, name)
        return undefined_variable(name) unless found

        Bunraku::Texts.hold(@__which__, name, found.first)
      end
      alias [] lookupvar

      def include?(name)
        !Bunraku.ask(:variable, @__which__, name.to_s)&.first.nil?
      end

      def exist?(name)
        ALWAYS_DEFINED.match?(name) || !Bunraku.ask(:variable, @__which__, name.to_s).nil?
      end

      def setvar(name, value, _options = nil)
        Bunraku.ask(:set, @__which__, name, value)
        value
      end
      alias []= setvar

      def to_hash(recursive = true) # rubocop:disable Style/OptionalBooleanParameter
        recursive ? Bunraku.ask(:variables, @__which__) : Bunraku.unsupported("#{self.class}#to_hash(false)")
      end

      def call_function(name, arguments, &block)
        found = Bunraku::Lambda.call_function(@__which__, name, arguments, block)
        found ? found.first : raise(ArgumentError, "Unknown function '#{name}'")
      end

      def find_global_scope
        Scope.new(@__which__ == :top ? :top : :global)
      end

      def compiler
        Compiler.new
      end

      def catalog
        compiler.catalog
      end

      def environment
        compiler.environment
      end

      def findresource(type, title = nil)
        catalog.resource(type, title)
      end

      def resource
        Parser::Resource.new(*Bunraku.ask(:scope_resource, @__which__))
      end

      def source
        owner = resource
        kind = { 'Class' => :hostclass, 'Node' => :node }.fetch(owner.type, :definition)
        name = kind == :definition ? owner.type : owner.title
        Source.new(name == :main ? '' : name.downcase, kind, lookupvar('module_name'))
      end

      def to_s
        "Scope(#{resource})"
      end

      def inspect
        'Scope'
      end

      def exported
        [:placeholder, nil]
      end

      def method_missing(method, *arguments)
        return super unless method.start_with?('function_')

        function = Bunraku::Legacy.find(method.to_s.delete_prefix('function_'))
        raise NoMethodError.new("undefined method `#{method}' for #{self}:#{self.class}", method) unless function

        function.call(self, arguments.first)
      end

      def respond_to_missing?(method, *)
        method.start_with?('function_') && !Bunraku::Legacy.find(method.to_s.delete_prefix('function_')).nil?
      end

      private

      def undefined_variable(name)
        throw :undefined_variable unless ALWAYS_DEFINED.match?(name)
      rescue UncaughtThrowError
        message = "Undefined variable '#{name}'; "
        raise ArgumentError, message if Puppet[:strict] == :error

        Puppet.warn_once('undefined_variables', "Variable: #{name}", message)
      end
    end
  end
end
