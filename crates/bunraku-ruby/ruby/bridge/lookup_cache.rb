# frozen_string_literal: true

module Bunraku
  # A lookup context's cache. The entries that replayed calls have made stay packed until code wants one of them.
  class LookupCache
    # It holds their place in the order of the entries.
    class Packed
      def initialize(dump)
        @dump = dump
      end

      def entries
        Marshal.load(@dump).map { |key, bytes| [Marshal.load(key), Dumped.new(bytes)] }
      end
    end

    Dumped = Struct.new(:bytes)

    # Whether the keys that equal it are just those that Ruby inspects alike.
    def self.named?(key)
      case key
      when String, Symbol, Integer, nil, true, false then true
      when Array then key.all? { |part| named?(part) }
      end
    end

    def initialize
      @entries = {}
      @packed_names = nil
    end

    # `names` has each key as Ruby inspects it, and a line break after it.
    def restore(names, dump)
      (@packed_names ||= "\n".b) << names
      @entries[Packed.new(dump)] = nil
    end

    def key?(key)
      around(key).key?(key)
    end

    def [](key)
      value = around(key)[key]
      value.is_a?(Dumped) ? @entries[key] = Marshal.load(value.bytes) : value
    end

    def []=(key, value)
      around(key)[key] = value
    end

    def keys
      unpacked.keys
    end

    private

    def around(key)
      return @entries unless @packed_names

      !LookupCache.named?(key) || @packed_names.include?("\n#{key.inspect}\n".b) ? unpacked : @entries
    end

    def unpacked
      @packed_names = nil
      @entries = @entries.flat_map { |key, value| key.is_a?(Packed) ? key.entries : [[key, value]] }.to_h
    end
  end
end
