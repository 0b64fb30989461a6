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
  # Observations travel with the next message.
  class Call
    IN_ORDER = 0
    # A question that only the first call to need something asks, and that therefore no recording may hold.
    ASIDE = 1
    OUTCOME = 2
    UNREPEATABLE = Observations::UNREPEATABLE
    KEPT_ANSWER = [:volatile, 'an answer that it kept while a file was loaded'].freeze
    # Questions whose answers may depend on changes made in place.
    EVALUATING = %i[function block].freeze

    class << self
      attr_accessor :current
    end

    attr_reader :given
    attr_accessor :seeded, :survey, :filled, :texts

    # `answers` are those to its first questions, where the compiler has them already.
    def initialize(worker, answers = nil)
      @worker = worker
      @answers = answers
      @given = Given.new
      @observations = Observations.new
      @questions = []
      @aside = @hidden = @unsupported = @survey = @filled = @texts = @attempt = nil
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
      return ask_for_keeps(question, *arguments) if @aside

      @texts&.report_changes
      changes = @given.changes if EVALUATING.include?(question)
      message = [changes, question, *arguments.map { |argument| @given.export(argument) }]
      @worker.transmit(IN_ORDER, unsent, message)
      @questions << message.hash if stateful?
      accept(*@given.read(@answers&.shift || @worker.await))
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
      @observations.stateful?
    end

    def inherit(observations)
      @observations.inherit(observations)
    end

    # Runs code whose result is kept for later calls. Gives the result, and what those calls must inherit with it.
    def once
      aside = @aside
      outer = @observations
      @aside = true
      @observations = Observations.new
      kept = [yield, @observations.bequest]
    ensure
      outer.inherit(@observations) unless kept
      @observations = outer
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

    # Later nodes use the answer without asking. A setting is the same for all, and part of every cache key.
    def ask_for_keeps(question, *arguments)
      is_setting = question == :variable && arguments.last.to_s.start_with?('settings::')
      ask_aside(question, *arguments).tap { observe(is_setting ? UNREPEATABLE : KEPT_ANSWER) }
    end

    def conclude
      outcome, *values = yield
      values.map! { |value| @given.export(value) }
      [@given.changes(last: true), outcome, *values]
    rescue SystemStackError
      [nil, :unsupported, 'a value that contains itself, or is nested too deeply']
    end

    def unsent(last: false)
      inherit(Borrowing.observations(@observations.code)) unless @observations.code.zero?
      Kept.recall(@observations.list, @questions).each { |kept| inherit(kept) } if last && stateful?
      @observations.take
    end

    # `updates` pairs values of this call with what a nested call changed them to.
    def accept(kind, updates, value, class_name = nil, number = nil)
      updates.each { |object, content| object.replace(content) }
      return value if kind == :value

      error = Object.const_get(class_name).allocate.exception(value).extend(HostError)
      error.number = [self, number]
      raise error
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
