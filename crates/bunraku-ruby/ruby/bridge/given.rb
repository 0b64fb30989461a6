# frozen_string_literal: true

module Bunraku
  # A value that crosses to the compiler as something other than plain data.
  Tagged = Struct.new(:tag, :payload)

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

      (@batches ||= []) << [(@objects ||= []).size, objects, Marshal.dump(objects)]
      @objects.concat(objects)
      @numbers = nil
      message
    end

    def export(value)
      case value
      when String then export_string(value)
      when nil, true, false, Symbol, Float then value
      when Integer then INTEGERS.cover?(value) ? value : Tagged.new(:foreign, 'an integer beyond 64 bits')
      else (number = number_of(value)) ? Tagged.new(:given, number) : export_content(value)
      end
    end

    # The new content of what was changed in place since the last report, inner values first.
    def changes
      return unless @batches

      changed = {}.compare_by_identity
      @batches.each { |batch| find_changes(batch, changed) }
      [].tap { |reports| report(changed.keys, changed, reports) } unless changed.empty?
    end

    private

    def export_string(text)
      text = String.new(text) unless text.instance_of?(String)
      PLAIN_ENCODINGS.include?(text.encoding) ? text : text.encode(Encoding::UTF_8)
    end

    def export_content(value)
      case value
      when Array then value.map { |item| export(item) }
      when Hash then {}.tap { |copy| value.each_pair { |key, item| copy[export(key)] = export(item) } }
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

    def find_changes(batch, changed)
      first, objects, before = batch
      return if (batch[2] = snapshot(objects)) == before && before

      pristine = before && Marshal.load(before)
      objects.each_with_index do |object, index|
        next unless object.is_a?(Array) || object.is_a?(Hash)

        changed[object] = first + index unless pristine && snapshot(object) == Marshal.dump(pristine[index])
      end
    end

    # Marshal refuses procs, such as a hash's default; that alone is a change.
    def snapshot(value)
      Marshal.dump(value)
    rescue TypeError
      nil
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
