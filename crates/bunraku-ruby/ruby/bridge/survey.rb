# frozen_string_literal: true

module Bunraku
  # Finds out in one call which keys a `lookup_key` backend may have.
  #
  # A guarded copy of the backend runs with a key that it cannot look at. If all it does with the key is to ask hashes
  # whether they hold it, and it then says "not found", it says the same for every key that those hashes lack.
  class Survey
    KEY = Object.new.freeze
    MEMBERSHIP = %i[include? key? has_key? member?].freeze
    CACHE = %i[cache_has_key cached_value].freeze

    # Stands in front of what is asked about a value that may be the key.
    Asked = Struct.new(:receiver) do
      (MEMBERSHIP + CACHE).each do |name|
        define_method(name) do |value|
          Call.current.survey.seek(receiver, name) if KEY.equal?(value)
          receiver.public_send(name, value)
        end
      end
    end

    class << self
      # A parameter's value, unless that is the key.
      def used(value)
        KEY.equal?(value) ? Call.current.survey.give_up : value
      end

      # A part of a message that nobody sees. A pattern takes long to turn into text.
      def unseen(value)
        value unless KEY.equal?(value) || (value.is_a?(Regexp) && value.source.ascii_only?)
      end
    end

    def initialize
      @keys = []
      @spoiled = false
    end

    # The keys for which the backend must be called, or nil if that may be any.
    def run(context)
      context.survey = Call.current.survey = self
      missing = catch(self) do
        catch(:no_such_key) { yield(KEY).then { throw self, false } }
        true
      end
      ascii_keys if missing && !@spoiled
    rescue StandardError
      nil
    ensure
      Call.current.survey = nil
    end

    def give_up
      @spoiled = true
      throw self, false
    end

    def seek(receiver, name)
      return if CACHE.include?(name) && receiver.instance_of?(Puppet::Pops::Lookup::Context)

      is_plain = receiver.instance_of?(Hash) && [name, :keys].none? { |used| receiver.method(used).source_location }
      give_up unless is_plain && MEMBERSHIP.include?(name)
      @keys.concat(receiver.keys)
    end

    # The compiler checks, key by key, that the cache lacks it.
    def cached?(key)
      KEY.equal?(key) ? false : give_up
    end

    private

    # The compiler rules out only keys in ASCII, and those are equal in any encoding.
    def ascii_keys
      @keys.grep(String).select(&:ascii_only?).map { |key| String.new(key, encoding: Encoding::UTF_8) }.uniq.sort
    end
  end
end
