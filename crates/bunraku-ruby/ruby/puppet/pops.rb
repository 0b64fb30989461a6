# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # A class whose methods can be called on the class, on `new`, or on `singleton`.
      class Service
        extend Bunraku::Namespace
        include Bunraku::Partial

        class << self
          alias singleton new

          def method_added(name)
            super
            define_singleton_method(name) { |*arguments, &block| new.send(name, *arguments, &block) }
          end
        end
      end

      # Reads the source of a type.
      class TypeParser < Service
        def parse(source, _context = nil)
          Bunraku.ask(:type, source)
        end
      end

      # Finds and tests the types of values.
      class TypeCalculator < Service
        # The value that each inferred type came from, since mismatches are described by value.
        def self.origins
          Bunraku::Worker.session[:origins] ||= {}.compare_by_identity
        end

        def instance?(type, value)
          type.instance?(value)
        end

        def assignable?(type, other)
          type.assignable?(other)
        end

        def infer(value)
          Bunraku.ask(:infer, value, false)
        end

        def infer_set(value)
          Bunraku.ask(:infer, value, true).tap { |type| TypeCalculator.origins[type] = value }
        end

        def generalize(type)
          type.generalize
        end
      end

      # Words a mismatch.
      class TypeMismatchDescriber < Service
        def describe_mismatch(subject, expected, actual)
          value = TypeCalculator.origins.fetch(actual) { Bunraku.unsupported('a mismatch between two types') }
          Bunraku.ask(:mismatch, subject, expected, value)
        end
      end

      # Raises unless a value has a type.
      class TypeAsserter < Service
        def assert_instance_of(subject, type, value, nil_is_allowed = false) # rubocop:disable Style/OptionalBooleanParameter
          return value if (nil_is_allowed && value.nil?) || type.instance?(value)

          subject = yield(subject) if block_given?
          subject = format(*subject) if subject.is_a?(Array)
          raise TypeAssertionError, Bunraku.ask(:mismatch, "#{subject} has wrong type,", type, value)
        end
      end

      class TypeAssertionError < Puppet::Error; end

      # The items of any value that the language can iterate over.
      module Iterable
        extend Bunraku::Namespace

        def self.on(value, *)
          items = value.is_a?(Hash) || value.is_a?(Array) ? value.to_a : Bunraku.ask(:items, value)
          items&.each&.tap { |enumerator| enumerator.define_singleton_method(:hash_style?) { value.is_a?(Hash) } }
        end

        def self.asserted_iterable(function, value, *)
          on(value) or
            raise ArgumentError, "#{function.class.name}(): wrong argument type (#{value.class}; is not Iterable."
        end
      end
    end

    module Serialization
      extend Bunraku::Namespace

      # Gives a value's rich data form.
      class ToDataConverter
        extend Bunraku::Namespace

        def self.convert(value, options = {})
          Bunraku.unsupported("#{self} without rich data") if options[:rich_data] == false
          Bunraku.ask(:rich_data, value)
        end
      end
    end

    # The calls in progress in manifests, as pairs of file and line.
    module PuppetStack
      extend Bunraku::Namespace

      def self.stacktrace
        Bunraku.ask(:stack).map { |path, line| [Bunraku::Loader.absolute(path), line] }
      end

      def self.top_of_stack
        stacktrace.first || []
      end
    end

    module Evaluator
      extend Bunraku::Namespace

      # Its results serve only to name a type to `findresource`.
      module Runtime3ResourceSupport
        extend Bunraku::Namespace

        # Equal to no string, as Puppet's type objects are.
        class TypeName
          include Bunraku::Partial
          attr_reader :name
          alias to_s name

          def initialize(name)
            @name = name
          end
        end

        def self.find_resource_type_or_class(_scope, name)
          TypeName.new(name)
        end
      end
    end
  end
end
