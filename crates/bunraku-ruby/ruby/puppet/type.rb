# frozen_string_literal: true

module Bunraku
  # Words of a type's definition that matter only to the agent.
  module AgentOnly
    private

    def agent_only(*words)
      words.each { |word| define_method(word) { |*| nil } }
    end
  end

  # Loads resource types.
  module Types
    @defined = {}

    class << self
      attr_reader :defined

      def load(name, path)
        Loader.run(path)
        defined[name.to_sym] or raise Puppet::Error, "#{path} does not define the type #{name}"
      rescue StandardError, ScriptError => e
        Bunraku.volatile('a missing Ruby library') if e.is_a?(LoadError)
        raise Puppet::Error, "Could not autoload puppet/type/#{name}: #{e.message}", e.backtrace
      end

      def providers?(name)
        Loader.find_all("puppet/provider/#{name}").any? do |folder|
          Dir.glob("#{folder}/*.rb").any? { |file| /\.\s*provide\b/.match?(File.binread(file)) }
        end
      end
    end
  end
end

module Puppet
  # An attribute of a resource type, of which only the name and whether it is a namevar count.
  class Parameter
    extend Bunraku::Namespace
    extend Util::Logging

    class << self
      extend Bunraku::AgentOnly
      attr_accessor :name, :doc, :required_features, :array_matching

      agent_only :desc, :defaultto, :defaultvalues, :validate, :munge, :unmunge, :newvalue, :newvalues, :aliasvalue,
                 :nodefault, :isrequired, :sensitive, :idempotent=, :accept_arrays, :log_only_changed_or_new=

      def isnamevar
        @isnamevar = true
      end

      def isnamevar?
        @isnamevar ||= false
      end
    end

    class Boolean < Parameter; end
    class Path < Parameter; end
  end

  class Property < Parameter
    class Boolean < Property; end
    class Ensure < Property; end
    class KeyValue < Property; end
    class List < Property; end
    class OrderedList < List; end
  end

  # Types load helpers that derive from this.
  class Provider
    extend Bunraku::Namespace

    class << self
      extend Bunraku::AgentOnly
      attr_accessor :resource_type

      agent_only :commands, :optional_commands, :has_command, :confine, :defaultfor, :desc, :initvars, :has_feature,
                 :has_features, :mk_resource_methods
    end

    class ParsedFile < Provider; end
  end

  # A resource type's definition.
  class Type
    extend Bunraku::Namespace
    extend Util::Logging

    METAPARAMETERS = %i[noop schedule audit loglevel alias tag require subscribe before notify stage].freeze

    # The parents that types borrow from `file`.
    module File
      extend Bunraku::Namespace
      %i[Owner Group Mode].each { |name| const_set(name, Class.new(Property)) }
    end

    class << self
      extend Bunraku::AgentOnly
      attr_accessor :doc, :self_refresh, :isomorphic
      attr_reader :name

      agent_only :desc, :feature, :validate, :apply_to_device, :apply_to_host, :apply_to_all, :defaultprovider=

      def newtype(name, options = {}, &body)
        type = Class.new(Type) do
          @name = name.to_sym
          @__file__ = Bunraku::Loader.loading.last
        end
        constant = name.to_s.capitalize
        Type.send(:remove_const, constant) if Type.const_defined?(constant, false)
        Type.const_set(constant, type)
        Bunraku::Types.defined[name.to_sym] = type
        type.self_refresh = options[:self_refresh] if options.is_a?(Hash)
        type.class_eval(&body) if body
        type.ensurable if !type.validproperty?(:ensure) && %i[exists? create destroy].all? { type.method_defined?(_1) }
        type
      end

      def type(name)
        path = Bunraku::Loader.find_all("puppet/type/#{name.downcase}.rb").first
        Bunraku.unsupported("Puppet::Type.type(#{name.inspect})") unless path
        # Its methods may keep what they find.
        Bunraku.observe(:stateful, path)
        Bunraku::Types.load(name.downcase, path)
      end

      def newparam(name, options = {}, &body)
        define_attribute(name, options[:parent] || Parameter, body).tap do |parameter|
          parameter.isnamevar if options[:namevar]
          parameter_classes << parameter
        end
      end

      def newproperty(name, options = {}, &body)
        raise DevError, "Class #{self.name} already has a property named #{name}" if validproperty?(name)

        define_attribute(name, options[:parent] || Property, body).tap { |property| properties << property }
      end

      def ensurable(&body)
        newproperty(:ensure, parent: Property::Ensure, &body)
      end

      %i[autorequire autobefore autosubscribe autonotify].each do |word|
        define_method(word) { |type, *| related << type.to_s.downcase }
      end

      def provide(_name, options = {})
        @provided = true
        Class.new(options[:parent].is_a?(Class) ? options[:parent] : Provider).tap { _1.resource_type = self }
      end

      def properties
        @properties ||= []
      end

      def parameters
        parameter_classes.map(&:name)
      end

      def validproperties
        properties.map(&:name)
      end

      def validproperty?(name)
        validproperties.include?(name.to_sym)
      end

      def attrclass(name)
        (properties + parameter_classes).find { |attribute| attribute.name == name }
      end
      alias paramclass attrclass
      alias propertybyname attrclass

      def metaparams
        METAPARAMETERS
      end

      def key_attributes
        parameter_classes.select { |parameter| parameter.isnamevar? || parameter.name == :name }.map(&:name)
      end

      def isomorphic?
        isomorphic != false
      end

      def title_patterns
        return key_attributes.map { |key| [/(.*)/m, [[key]]] } if key_attributes.size < 2

        raise DevError, 'you must specify title patterns when there are two or more key attributes'
      end

      def parse_title(title)
        title_patterns.each do |pattern, captures|
          groups = pattern.match(title)&.captures or next
          return captures.zip(groups).to_h { |(name, convert), text| [name.to_s, convert ? convert.call(text) : text] }
        end
        nil
      end

      def schema
        provided = instance_variable_defined?(:@provided) || Bunraku::Types.providers?(name)
        attributes = (validproperties | parameters | (provided ? [:provider] : [])).map(&:to_s)
        [attributes, key_attributes.map(&:to_s), described_patterns, isomorphic?, provided, method_defined?(:refresh),
         related.uniq]
      end

      private

      def parameter_classes
        @parameter_classes ||= []
      end

      def related
        @related ||= []
      end

      def define_attribute(name, parent, body)
        loading = Bunraku::Loader.loading
        Bunraku.observe(:patch, loading.last || @__file__) if @__file__ && !loading.include?(@__file__)
        Class.new(parent).tap do |attribute|
          attribute.name = name.to_sym
          evaluate_attribute(attribute, body) if body
        end
      end

      # What is left of a body that meets something we lack, such as the server's facts, can only matter here by
      # making the attribute a namevar.
      def evaluate_attribute(attribute, body)
        lacking = Bunraku::Call.current.attempt { attribute.class_eval(&body) }
        return if lacking.nil? || attribute.isnamevar?

        Bunraku::Call.current.abandon(lacking) if RubyVM::InstructionSequence.of(body).disasm.include?('isnamevar')
      end

      # Nil when the whole title is the one namevar.
      def described_patterns
        return if key_attributes.size == 1 && method(:title_patterns).owner == Type.singleton_class

        title_patterns&.map do |pattern, captures|
          [pattern.to_s, captures.map { |name, convert| [name.to_s, !convert.nil?] }]
        end
      end
    end
  end

  # Types defined by a description of their attributes.
  module ResourceApi
    extend Bunraku::Namespace
    PARAMETERS = %i[namevar parameter read_only].freeze
    RELATIONSHIPS = %i[autorequire autobefore autosubscribe autonotify].freeze

    class << self
      def register_type(definition)
        type = Type.newtype(definition.fetch(:name))
        definition.fetch(:attributes).each do |name, attribute|
          behaviour = attribute[:behaviour] || attribute[:behavior]
          PARAMETERS.include?(behaviour) ? type.newparam(name, namevar: behaviour == :namevar) : type.newproperty(name)
        end
        RELATIONSHIPS.each { |word| definition[word]&.each_key { |other| type.public_send(word, other) } }
        define_title_patterns(type, definition[:title_patterns])
      end

      private

      def define_title_patterns(type, given)
        patterns = given&.map { |entry| [entry[:pattern], entry[:pattern].names.map { |name| [name.to_sym] }] }
        patterns ||= [[/(.*)/m, [type.key_attributes.first(1)]]] if type.key_attributes.size > 1
        type.define_singleton_method(:title_patterns) { patterns } if patterns
      end
    end
  end
end
