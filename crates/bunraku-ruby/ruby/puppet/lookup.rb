# frozen_string_literal: true

module Puppet
  module Pops
    module Lookup
      extend Bunraku::Namespace

      # What backends use of the configuration's reader.
      class HieraConfig
        extend Bunraku::Namespace

        def self.symkeys_to_string(value)
          case value
          when Hash then value.to_h { |key, item| [key.is_a?(Symbol) ? key.to_s : key, symkeys_to_string(item)] }
          when Array then value.map { |item| symkeys_to_string(item) }
          else value
          end
        end
      end

      # `Puppet::LookupContext`.
      #
      # The compiler knows which keys the cache holds. It replays a call that only missed and filled, and sends what
      # was filled before the next real call.
      class Context
        include Bunraku::Partial
        include Bunraku::Exportable

        class << self
          attr_reader :current

          def cache(number)
            Bunraku::Worker.session[number] ||= Bunraku::LookupCache.new
          end

          def backend(number, key, function, settings, explaining)
            backend = Bunraku::Backend.new(function, settings)
            with(cache(number), backend, explaining) { |context| context.answer { backend.call(key, context) } }
          end

          def survey(number, _key, function, settings, _explaining)
            backend = Bunraku::Backend.new(function, settings)
            with(cache(number), backend) do |context|
              [:return, (Bunraku::Survey.new.run(context) { |key| backend.call([key], context) } if backend.guard)]
            end
          end

          # Each key gets options and a cache of its own, as if it were the first.
          def rehearse(_number, keys, function, settings, _explaining)
            backend = Bunraku::Backend.new(function, settings)
            frames = keys.map do |key|
              Bunraku::Rehearsal.of { with({}, backend) { |own| own.answer { backend.call([key], own) } } }
            end
            [:return, frames]
          end

          private

          def with(cache, backend, explaining = nil)
            outer = @current
            yield(@current = new(cache, backend.module_name, explaining))
          ensure
            @current = outer
          end
        end

        attr_reader :module_name
        attr_accessor :survey

        def initialize(cache, module_name, explaining)
          @explaining = explaining
          @cache = cache
          @module_name = module_name
          @filled = @survey = nil
        end

        def answer
          catch(:no_such_key) { return [:return, yield] }
          [:missing]
        ensure
          @filled&.each { |key| report_fill(key) }
        end

        def not_found
          throw :no_such_key
        end

        def environment_name
          Puppet[:environment].to_sym
        end

        def explain
          Bunraku.ask(:explain, yield.to_s) if @explaining
          nil
        end

        def interpolate(value)
          interpolates?(value) ? Bunraku.ask(:interpolate, value) : copy(value)
        end

        def cache(key, value)
          @survey&.give_up
          Bunraku::Call.current.filled = (@filled ||= []) << key
          @cache[key] = value
        end

        def cache_all(entries)
          entries.each_pair { |key, value| cache(key, value) }
          nil
        end

        def cache_has_key(key)
          return @survey.cached?(key) if @survey

          found = @cache.key?(key)
          return found if @filled&.include?(key)

          is_plain_miss = !found && Bunraku::LookupCache.named?(key)
          is_plain_miss ? Bunraku.observe(:miss, key.inspect) : Bunraku.observe(:unrepeatable)
          found
        end

        def cached_value(key)
          @cache[key] if cache_has_key(key)
        end

        def cached_entries(&block)
          @survey&.give_up
          Bunraku.observe(:unrepeatable)
          entries = @cache.keys.map { |key| [key, cached_value(key)] }
          block ? entries.each(&block) && nil : entries.each
        end

        def cached_file_data(path, &reader)
          Bunraku::FileData.fetch(path, reader, @survey)
        end

        def exported
          Bunraku.observe(:unrepeatable)
          [:placeholder, nil]
        end

        private

        def report_fill(key)
          Bunraku.observe(:fill, key.inspect, Marshal.dump(key), Marshal.dump(@cache[key]))
        rescue TypeError
          Bunraku.observe(:unrepeatable)
          Bunraku.observe(:fill, key.inspect, ''.b, ''.b)
        end

        def interpolates?(value)
          case value
          when String then value.include?('%{')
          when Array then value.any? { |item| interpolates?(item) }
          when Hash then value.any? { |key, item| interpolates?(key) || interpolates?(item) }
          end
        end

        def copy(value)
          case value
          when Array then value.map { |item| copy(item) }
          when Hash then value.transform_values { |item| copy(item) }
          else value
          end
        end
      end
    end
  end
end

module Bunraku
  # A backend's function, loaded, with the options of one place in the hierarchy.
  class Backend
    attr_reader :module_name

    def initialize((name, path, choice), (options, rooted, module_name))
      @path = path
      @function = Modern.fetch(name, @path)
      @choice = choice
      @options = options
      @module_name = module_name
      rooted.each { |option| options[option] = Loader.absolute(options[option]) }
    end

    # Changes to the function's guarded copy. Nil if it has none.
    def guard
      @function = (Guarded.copy(@function, @choice, Loader.absolute(@path)) if @function.marks.list.empty?)
    end

    # The function may change its options, so each call gets new ones.
    def call(key, context)
      options = @options.transform_values { |item| item.is_a?(String) ? item.dup : Marshal.load(Marshal.dump(item)) }
      @function.invoke(@choice, [*key, options, context], nil)
    end
  end

  # What backends made of files, for as long as the worker lives.
  module FileData
    PLAIN = [String, Symbol, Numeric, Array, Hash, true, false, nil].freeze

    @data = {}
    @captured = {}

    class << self
      # Keyed also by what the reader uses from around it, so that no answer depends on which call came first.
      def fetch(path, reader, survey)
        key = [path.to_s, reader&.source_location, reader && surroundings(reader, survey)]
        data, observations = @data[key] ||= Call.current.once do
          text = File.read(path, encoding: Encoding::UTF_8)
          reader ? reader.call(text) : text
        end
        Call.current.inherit(observations)
        data
      end

      private

      def surroundings(reader, survey)
        values = captured(reader).map { |name| reader.binding.local_variable_get(name) }
        survey.give_up if survey && values.any? { |value| Survey::KEY.equal?(value) }
        values.select { |value| PLAIN.any? { |kind| kind === value } } # rubocop:disable Style/CaseEquality
      end

      def captured(reader)
        @captured[reader.source_location] ||= begin
          code = RubyVM::InstructionSequence.of(reader)
          code ? code.disasm.scan(/getlocal\S* +(\w+)@/).flatten.map(&:to_sym) & reader.binding.local_variables : []
        end
      end
    end
  end
end
