# frozen_string_literal: true

module Bunraku
  # Serves the compiler's requests, also those that arrive while one of its own questions is open.
  class Worker
    ANSWER = 0
    PLAIN_REQUEST = 1
    PR_SET_THP_DISABLE = 41

    class << self
      # State that lasts for one node's compile.
      attr_accessor :session
    end

    def initialize(root, puppet_version, memory_limit, prctl)
      allow_huge_pages(prctl) if prctl
      @channel = Channel.new
      Loader.root = root
      Puppet.const_set(:PUPPETVERSION, puppet_version.freeze)
      Process.setrlimit(:DATA, [memory_limit, Process.getrlimit(:DATA).last].min)
      @out_of_memory = "it ran out of memory, at the limit of #{memory_limit >> 20} MiB"
      Encoding.default_external = Encoding::UTF_8
      %w[INT TERM HUP].each { |signal| trap(signal, 'SYSTEM_DEFAULT') }
      end_with_parent(Process.ppid)
    end

    # Gives the next answer's bytes.
    def await
      loop do
        tag, header, body = @channel.receive
        return body if tag == ANSWER

        serve(tag, header, body)
      end
    end

    def transmit(tag, header, message)
      @channel.transmit(tag, header, message)
    end

    private

    def allow_huge_pages(prctl)
      syscall(prctl, PR_SET_THP_DISABLE, 0, 0, 0, 0)
    rescue NotImplementedError, SystemCallError
      nil
    end

    # A worker that waits sees its channel close; this is for one that is caught in a loop.
    def end_with_parent(parent)
      ppid = Process.method(:ppid).super_method
      Thread.new do
        sleep 1 while ppid.call == parent
        exit!(1)
      end
    end

    # A request's tag tells the lookup context, and its header what happened without the worker.
    def serve(tag, header, body)
      fresh, answers, names, fills = header
      Worker.session = {} if fresh
      Puppet::Pops::Lookup::Context.cache(tag).restore(names, fills) if fills
      call = Call.new(self, answers)
      call.run { perform(tag, *call.given.read(body)) }
    end

    def perform(tag, verb, *arguments)
      return Puppet::Pops::Lookup::Context.public_send(verb, tag, *arguments) if tag != PLAIN_REQUEST

      [:return, Requests.public_send(verb, *arguments)]
    rescue NoMemoryError
      $stderr.write(@out_of_memory)
      exit!(1)
    rescue Exception => e # rubocop:disable Lint/RescueException
      Failure.outcome(e)
    end
  end

  # What the compiler can ask for.
  module Requests
    @blocks = []

    class << self
      # The blocks that calls in progress have passed to functions.
      attr_reader :blocks

      def render(name, path, text, variables)
        Template.render(name, path && Loader.absolute(path), text, variables)
      end

      def stencil(path, variables)
        Stencil.render(Loader.absolute(path), variables)
      end

      def describe(name, path, legacy)
        path = Loader.absolute(path)
        (legacy ? Legacy.load_checked(name, path) : Modern.load(name, path)).description
      end

      def legacy(name, path, arguments)
        Legacy.fetch(name, path).call(Legacy.scope, arguments)
      end

      def modern(name, path, choice, arguments, arity)
        Modern.fetch(name, path).invoke(choice, arguments, arity && Lambda.with_arity(*arity))
      end

      def outline(name, path, legacy, choice, arguments)
        function = (legacy ? Legacy : Modern).fetch(name, path)
        place = function.place(choice)
        return unless place&.first == Loader.absolute(path)

        Outline.call(place, arguments) do |hollow|
          legacy ? function.call(Legacy.scope, hollow) : function.invoke(choice, hollow, nil)
        end
      end

      # The frames of a request's call, as far as it gets with these answers.
      def rehearse(request, answers)
        Rehearsal.of(answers) { |call| [:return, public_send(*call.given.read(request))] }
      end

      # Loads what a replayed call had loaded. Should that fail, only code that needs it does.
      def make_up(way, feature)
        kind, name = way.split
        case kind
        when 'require' then require(feature)
        when 'run' then Loader.run(Loader.absolute(feature))
        when 'legacy' then Legacy.load(name, Loader.absolute(feature))
        when 'modern' then Modern.load(name, Loader.absolute(feature))
        end
        nil
      rescue StandardError, ScriptError
        nil
      end

      def block(number, arguments)
        blocks.fetch(number).call(*arguments)
      end

      def resource_type(name, path, title)
        type = Types.load(name, Loader.absolute(path))
        title ? type.parse_title(title) : type.schema
      end
    end
  end

  # Turns an exception into a call's outcome.
  module Failure
    WELL_KNOWN = /\A(?:Puppet::(?:Parse)?|Argument|Name|NoMethod|Runtime|Type)Error\z/.freeze

    class << self
      def outcome(error)
        call, number = error.number if error.is_a?(HostError)
        return [:rethrow, number] if call.equal?(Call.current)

        Bunraku.volatile('a missing Ruby library') if error.is_a?(LoadError)
        located = error.is_a?(Puppet::ExternalFileError) && error.file && error.line
        in_manifest = [error.file.to_s, error.line.to_i] if located
        [:error, class_name(error), message(error, located), in_manifest, place(error)]
      end

      # The innermost line of a module's code, or else of any code but ours.
      def place(error)
        places = (error.backtrace || []).filter_map { |line| /\A(.+?):(\d+)/.match(line)&.captures }
        places.reject! { |path,| path.start_with?(OWN_PREFIX, '-e', '<internal:') }
        path, line = places.find { |file,| !file.start_with?(*Loader::RUBY_FOLDERS) } || places.first
        [path, line.to_i] if path
      end

      private

      # A module's own class may not be loaded when the error is replayed.
      def class_name(error)
        Bunraku.observe(:unrepeatable) unless WELL_KNOWN.match?(error.class.name)
        error.class.ancestors.grep(Class).map(&:name).grep(/\A[A-Z]/).first
      end

      def message(error, located)
        case error
        when SystemExit then 'the Ruby code called exit'
        when LoadError then "#{error.message} (is its gem installed for #{RUBY_ENGINE} #{RUBY_VERSION}?)"
        else (located ? error.basic_message : error.message).dup.force_encoding(Encoding::UTF_8).scrub
        end
      end
    end
  end
end
