# frozen_string_literal: true

module Bunraku
  # A value that crosses to the compiler as something other than plain data.
  Tagged = Struct.new(:tag, :payload)

  # The values that one message gave, watched for changes.
  class Batch
    def initialize(message, objects, bytes)
      @roots = message
      @objects = objects
      @bytes = bytes
      @fingerprint = fingerprint
    end

    # The arrays and hashes that differ, at any depth, from when this was last asked.
    def take_changed(last)
      return [] if fingerprint == @fingerprint

      pristine = @bytes ? Marshal.load(@bytes).last : []
      watch_again unless last
      @objects.select.with_index { |object, index| changed?(object, pristine[index]) }
    end

    private

    # `hash` is much faster than Marshal, but blind to the order of keys.
    def fingerprint
      [@roots.hash, @objects.grep(Hash).map(&:keys)]
    end

    def changed?(object, pristine)
      case object
      when Array then !object.eql?(pristine)
      when Hash then !object.eql?(pristine) || object.keys != pristine.keys
      end
    end

    # Marshal refuses procs, such as a hash's default.
    def watch_again
      @roots = @objects
      @fingerprint = fingerprint
      @bytes = Marshal.dump([@objects])
    rescue TypeError
      @bytes = nil
    end
  end

  # The arrays, hashes and opaque values that one call received, numbered as the compiler numbers them.
  # They go back by number, which keeps their identity, and changes made to them are reported.
  class Given
    INTEGERS = (-(2**63)...(2**63)).freeze
    PLAIN_ENCODINGS = [Encoding::UTF_8, Encoding::US_ASCII, Encoding::BINARY].freeze

    # How Marshal reads a value that an earlier message of this call held.
    def self._load(number)
      Call.current.given.fetch(number.to_i)
    end

    def fetch(number)
      @objects.fetch(number)
    end

    def read(bytes)
      message, objects = Marshal.load(bytes)
      return message if objects.empty?

      (@batches ||= []) << Batch.new(message, objects, bytes)
      (@objects ||= []).concat(objects)
      @numbers = nil
      message
    end

    # `copies` holds what this message has already exported, so that what is one object stays one.
    def export(value, copies = nil)
      case value
      when String then export_string(value)
      when nil, true, false, Symbol, Float then value
      when Integer then INTEGERS.cover?(value) ? value : Tagged.new(:foreign, 'an integer beyond 64 bits')
      else (number = number_of(value)) ? Tagged.new(:given, number) : export_once(value, copies)
      end
    end

    # The new content of what was changed in place since the last report, inner values first.
    def changes(last: false)
      return unless @batches

      found = @batches.flat_map { |batch| batch.take_changed(last) }
      return if found.empty?

      changed = found.each_with_object({}.compare_by_identity) { |object, table| table[object] = number_of(object) }
      [].tap { |reports| report(found, changed, reports) }
    end

    private

    def export_string(text)
      text = String.new(text) unless text.instance_of?(String)
      PLAIN_ENCODINGS.include?(text.encoding) ? text : text.encode(Encoding::UTF_8)
    end

    def export_once(value, copies)
      copies ? copies[value] ||= export_content(value, copies) : export_content(value, {}.compare_by_identity)
    end

    def export_content(value, copies = nil)
      case value
      when Array then value.map { |item| export(item, copies) }
      when Hash then value.to_h { |key, item| [export(key, copies), export(item, copies)] }
      when Regexp then Tagged.new(:regexp, [value.source, value.options])
      when Exportable then Tagged.new(*export(value.exported))
      else export_foreign(value)
      end
    end

    def export_foreign(value)
      return Tagged.new(:uri, value.to_s) if value.class.name&.start_with?('URI::')

      Tagged.new(:foreign, "a Ruby #{value.class} as a Puppet value")
    end

    def number_of(value)
      return unless @objects

      @numbers ||= {}.compare_by_identity.tap { |table| @objects.each_with_index { |object, n| table[object] = n } }
      @numbers[value]
    end

    def report(values, changed, reports)
      values.each do |value|
        number = changed.delete(value)
        next unless number || !number_of(value)

        report(value.is_a?(Hash) ? value.values : value, changed, reports) if value.is_a?(Hash) || value.is_a?(Array)
        reports << Tagged.new(:changed, [number, export_content(value)]) if number
      end
    end
  end

  # A Puppet value with a class of its own. `exported` gives its tag and payload.
  module Exportable; end

  # How Marshal reads the facts.
  class Frozen
    def self._load(bytes)
      Marshal.load(bytes, :freeze.to_proc)
    end
  end

  # How Marshal reads a URI.
  class ImportedUri
    def self._load(text)
      URI.parse(text.force_encoding(Encoding::UTF_8))
    end
  end
end
