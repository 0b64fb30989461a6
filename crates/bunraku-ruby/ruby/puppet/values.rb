# frozen_string_literal: true

module Puppet
  module Pops
    extend Bunraku::Namespace

    module Types
      extend Bunraku::Namespace

      # A type. The compiler holds it, and answers every question about it.
      class PAnyType
        extend Bunraku::Namespace
        include Bunraku::Opaque

        attr_reader :name

        def self.const_missing(constant)
          constant == :DEFAULT ? Bunraku.ask(:type, name[/P(\w+)Type\z/, 1]) : super
        end

        def instance?(value, _guard = nil)
          Bunraku.ask(:instance, self, value)
        end
        alias === instance?

        def assignable?(other, _guard = nil)
          Bunraku.ask(:assignable, self, other)
        end
        alias >= assignable?

        def <=(other)
          other.assignable?(self)
        end

        def each(&block)
          items = Bunraku.ask(:items, self) or raise NoMethodError, "undefined method `each' for #{self}"
          items.each(&block)
        end

        def generalize
          Bunraku.ask(:generalize, self)
        end

        def create(*arguments)
          Bunraku.ask(:function, :top, 'new', [self, *arguments], nil).first
        end

        def exported
          [:type, @source]
        end
      end

      {
        Any: %i[Array Binary Callable CatalogEntry Collection Default Hash Init Iterable Iterator NotUndef Object
                Optional Runtime Scalar SemVerRange Sensitive Struct Tuple Type TypeAlias TypeReference TypeSet URI
                Undef Unit Variant],
        Scalar: %i[Regexp ScalarData SemVer Timespan Timestamp], ScalarData: %i[Boolean Enum Numeric Pattern String],
        Numeric: %i[Float Integer], CatalogEntry: %i[Class Resource]
      }.each do |parent, kinds|
        kinds.each { |kind| const_set("P#{kind}Type", Class.new(const_get("P#{parent}Type"))) }
      end

      # `Enum[a, b]`
      class PEnumType
        def values
          each.to_a
        end
      end

      # `File['/x']`
      class PResourceType
        attr_reader :type_name, :title
      end

      # `Class['x']`
      class PClassType
        def class_name
          @title
        end
      end

      class PSensitiveType
        # A value that prints as redacted.
        class Sensitive
          include Bunraku::Exportable

          # Tells the compiler of the texts inside, which Ruby code may unwrap before it returns.
          def self.note(value)
            case value
            when String, Numeric then Bunraku.observe(:secret, String.new(value.to_s, encoding: 'UTF-8').scrub)
            when Array then value.each { |item| note(item) }
            when Hash then note(value.values)
            end
          end

          def initialize(value)
            Sensitive.note(value)
            @value = value
          end

          def unwrap
            @value
          end

          def to_s
            'Sensitive [value redacted]'
          end

          def inspect
            "#<#{self}>"
          end

          def ==(other)
            other.is_a?(Sensitive) && other.unwrap.eql?(@value)
          end
          alias eql? ==

          def hash
            @value.hash
          end

          def exported
            [:sensitive, @value]
          end
        end
      end

      class PBinaryType
        # Bytes that print as Base64.
        class Binary
          extend Bunraku::Namespace
          include Bunraku::Partial
          include Bunraku::Exportable

          attr_reader :binary_buffer

          class << self
            alias from_binary_string new

            def from_string(text)
              new(text.encode(Encoding::UTF_8))
            end

            def from_base64(text)
              new(text.unpack1('m'))
            end

            def from_base64_strict(text)
              new(text.unpack1('m0'))
            end
          end

          def initialize(bytes)
            @binary_buffer = bytes.b.freeze
          end

          def to_s
            [@binary_buffer].pack('m0')
          end

          def length
            @binary_buffer.length
          end

          def ==(other)
            other.is_a?(Binary) && other.binary_buffer == @binary_buffer
          end
          alias eql? ==

          def hash
            @binary_buffer.hash
          end

          def exported
            [:binary, @binary_buffer]
          end
        end
      end

      # An instance of an `Object` type, such as a `Deferred`.
      class PuppetObject
        include Bunraku::Opaque
      end

      # What `reverse_each` and `step` give.
      class Iterator
        include Enumerable
        include Bunraku::Opaque

        def each(&block)
          Bunraku.ask(:items, self).each(&block)
        end
      end
    end

    module Time
      extend Bunraku::Namespace

      # A point in time.
      class Timestamp
        extend Bunraku::Namespace
        include Bunraku::Temporal

        def self.now
          Bunraku::Ordered.create('Timestamp')
        end

        def self.parse(*text_and_format)
          Bunraku::Ordered.create('Timestamp', *text_and_format)
        end

        def self.from_time(time)
          Bunraku::Ordered.create('Timestamp', time.getutc.strftime('%FT%T.%N UTC'))
        end

        def strftime(*format)
          Bunraku.ask(:function, :top, 'strftime', [self, *format], nil).first
        end
        alias format strftime

        def to_time
          ::Time.utc(*strftime('%Y %m %d %H %M %S.%N').split.map(&:to_r))
        end
      end

      # A length of time.
      class Timespan
        extend Bunraku::Namespace
        include Bunraku::Temporal
      end
    end
  end
end

module SemanticPuppet
  extend Bunraku::Namespace

  # A `SemVer`.
  class Version
    extend Bunraku::Namespace
    include Bunraku::Ordered
    class ValidationFailure < ArgumentError; end

    def self.parse(text)
      Bunraku::Ordered.create('SemVer', text)
    rescue Puppet::ParseError
      raise ValidationFailure, "Unable to parse '#{text}' as a semantic version identifier"
    end

    def self.valid?(text)
      parse(text) && true
    rescue ValidationFailure
      false
    end

    %i[major minor patch].each_with_index { |part, index| define_method(part) { @text.split('.')[index].to_i } }

    def prerelease
      @text[/\A[\d.]+-([^+]+)/, 1]
    end

    def build
      @text[/\+(.+)/, 1]
    end
  end

  # A `SemVerRange`.
  class VersionRange
    extend Bunraku::Namespace
    include Bunraku::Opaque

    def self.parse(text)
      Bunraku::Ordered.create('SemVerRange', text)
    end

    def include?(version)
      Bunraku.ask(:matches, version, self)
    end
    alias cover? include?
    alias === include?
  end
end
