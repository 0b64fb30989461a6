# frozen_string_literal: true

module Bunraku
  # Finds out in one call which keys a `lookup_key` backend may have.
  #
  # The backend runs with a key that cannot be looked at. If all it does with the key is to ask hashes whether they
  # hold it, and it then says "not found", it says the same for every key that those hashes lack.
  class Survey
    MEMBERSHIP = %i[include? key? has_key? member?].freeze
    # Methods written in C that can tell nothing of an argument without calling one of its methods.
    BLIND = {
      Array => %i[each each_with_index reverse_each map empty? length size first last],
      Hash => %i[each each_pair each_key each_value keys values empty? length size []],
      Regexp => %i[match match? =~ to_s source inspect],
      String => %i[match match? =~ to_s empty?],
      Symbol => %i[to_s], Integer => %i[to_s], NilClass => %i[nil? to_s], Kernel => %i[nil? throw],
      File.singleton_class => %i[exist? exists? file?]
    }.compare_by_identity.freeze

    # Any use but as a hash's key ends the survey.
    class Key < BasicObject
      (instance_methods - %i[__send__ __id__]).each { |name| undef_method(name) }

      def initialize(survey)
        @survey = survey
      end

      def hash
        @survey.sought
        0
      end

      def eql?(_other)
        @survey.sought
        false
      end

      def method_missing(*)
        @survey.give_up
      end

      def respond_to_missing?(*)
        @survey.give_up
      end
    end

    def initialize
      @key = Key.new(self)
      @keys = []
      @asked = @spoiled = @paused = nil
    end

    # The keys for which the backend must be called, or nil if that may be any.
    def run(context)
      context.survey = Call.current.survey = self
      trace = TracePoint.new(:c_call, :c_return) { |event| watch(event) }
      missing = catch(self) do
        catch(:no_such_key) { trace.enable { yield @key }.then { throw self, false } }
        true
      end
      @keys.grep(String).uniq.sort if missing && !@spoiled
    rescue StandardError
      nil
    ensure
      Call.current.survey = nil
    end

    def give_up
      @spoiled = true
      throw self, false
    end

    def sought
      @asked ? @keys.concat(paused { @asked.keys }) : give_up
    end

    def key?(value)
      @key.__id__ == value.__id__
    end

    # The compiler checks, key by key, that the cache lacks it.
    def cached?(key)
      key?(key) ? false : give_up
    end

    def paused
      paused = @paused
      @paused = true
      yield
    ensure
      @paused = paused
    end

    private

    def watch(event)
      return if @paused || event.path.start_with?(OWN_PREFIX)

      if event.defined_class.equal?(Hash) && MEMBERSHIP.include?(event.callee_id)
        @asked = event.event == :c_call ? event.self : nil
      elsif !@asked && !BLIND[event.defined_class]&.include?(event.callee_id)
        @spoiled = true
      end
    end
  end
end
