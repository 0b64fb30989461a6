# frozen_string_literal: true

# What the rest of the worker uses to reach the call in progress.
module Bunraku
  # Marks an exception that stands for the compiler's error number `number`.
  module HostError
    attr_accessor :number
  end

  # `return()` or `next()` in a lambda, on its way out through Ruby code.
  class Jump < Exception; end # rubocop:disable Lint/InheritException

  # One request from the compiler: what it was given, what it observed, and its questions back.
  #
  # Observations are the inputs and effects that need no answer. They travel with the next message.
  class Call
    IN_ORDER = 0
    # A question that only the first call to need something asks, and that therefore no recording may hold.
    ASIDE = 1
    OUTCOME = 2
    UNREPEATABLE = [:unrepeatable].freeze
    # Questions whose answers may depend on changes made in place.
    EVALUATING = %i[function block].freeze

    class << self
      attr_accessor :current

      # The files with constants, used or defined, whose code has run.
      def code_in(observations)
        observations.filter_map { |kind, path| path if kind == :code }.uniq
      end
    end

    attr_reader :given
    attr_accessor :seeded, :survey, :filled

    def initialize(worker)
      @worker = worker
      @given = Given.new
      @observations = []
      @sent = 0
      @questions = []
      @aside = @hidden = @unsupported = @survey = @filled = @attempt = nil
    end

    # Runs the block, which gives the outcome, and sends that.
    def run(&block)
      outer = Call.current
      Call.current = self
      message = catch(self) { conclude(&block) }
      message = [nil, :unsupported, @unsupported] if @unsupported
      observe(UNREPEATABLE) if @seeded
      @worker.transmit(OUTCOME, unsent(last: true), message)
    ensure
      Call.current = outer
    end

    def ask(question, *arguments)
      @survey&.give_up
      observe(UNREPEATABLE) if @filled
      return ask_aside(question, *arguments).tap { observe(UNREPEATABLE) } if @aside

      changes = @given.changes if EVALUATING.include?(question)
      message = [changes, question, *arguments.map { |argument| @given.export(argument) }]
      @worker.transmit(IN_ORDER, unsent, message)
      @questions << message.hash if stateful?
      accept(*@given.read(@worker.await))
    end

    def ask_aside(question, *arguments)
      outer = @given
      @given = Given.new
      @worker.transmit(ASIDE, nil, [nil, question, *@given.export(arguments)])
      accept(*@given.read(@worker.await))
    ensure
      @given = outer
    end

    def observe(observation)
      @survey&.give_up if observation.first == :log
      @observations << observation unless @hidden
    end

    def stateful?
      @observations.assoc(:stateful)
    end

    def observe_all(observations)
      @observations.concat(observations)
    end

    # Runs code whose result is kept for later calls. Gives the result, and what those calls must observe with it.
    def once
      aside = @aside
      @aside = true
      first = @observations.size
      result = yield
      [result, @observations.slice!(first..).map { |observation| inheritable(observation) }.uniq]
    ensure
      @aside = aside
    end

    # Runs code whose use of files and the system is no input, such as the loading of Ruby's own library.
    def hidden
      hidden = @hidden
      @hidden = true
      yield
    ensure
      @hidden = hidden
    end

    def hidden?
      @hidden
    end

    # Runs code that may be cut short where it uses what we lack, and gives what that was.
    def attempt
      outer = @attempt
      catch(@attempt = Object.new) { yield.then { nil } }
    ensure
      @attempt = outer
    end

    # Ends the call. No `rescue` can stop that.
    def abandon(reason)
      @survey&.give_up
      throw @attempt, reason if @attempt
      @unsupported ||= reason
      throw self
    end

    private

    def conclude
      outcome, *values = yield
      values.map! { |value| @given.export(value) }
      [@given.changes(last: true), outcome, *values]
    rescue SystemStackError
      [nil, :unsupported, 'a value that contains itself, or is nested too deeply']
    end

    def unsent(last: false)
      observe_all(Borrowing.observations(Call.code_in(@observations)) - @observations) if @observations.assoc(:code)
      observe_all(Kept.recall(@observations, @questions)) if last && stateful?
      return if @sent == @observations.size

      @observations[@sent..].tap { @sent = @observations.size }
    end

    # `updates` pairs values of this call with what a nested call changed them to.
    def accept(kind, updates, value, class_name = nil, number = nil)
      updates.each { |object, content| object.replace(content) }
      return value if kind == :value

      error = Object.const_get(class_name).allocate.exception(value).extend(HostError)
      error.number = [self, number]
      raise error
    end

    def inheritable(observation)
      case observation.first
      when :log then [*observation[0, 3], observation[3] || observation[2]]
      when :miss then UNREPEATABLE
      else observation
      end
    end
  end

  class << self
    def ask(*question)
      Call.current.ask(*question)
    end

    def observe(*observation)
      Call.current&.observe(observation)
    end

    def volatile(cause)
      observe(:volatile, cause)
    end

    def unsupported(what)
      place = caller_locations.find { |frame| !frame.path.start_with?(OWN_PREFIX, '-e', '<internal:') }
      Call.current.abandon("#{what}#{" (#{place.path}:#{place.lineno})" if place}")
    end
  end

  # For objects that stand for Puppet's: a method that they lack is one that we lack.
  module Partial
    def method_missing(name, *)
      Bunraku.unsupported(is_a?(Module) ? "#{self}.#{name}" : "#{self.class}##{name}")
    end

    # Keeps Ruby's implicit conversions from trying `method_missing`.
    def respond_to_missing?(*)
      false
    end
  end

  # The same for Puppet's modules and classes, and their constants.
  module Namespace
    include Partial

    def const_missing(name)
      Preloaded.constant(name) || Bunraku.unsupported("#{self}::#{name}")
    end
  end
end
