# frozen_string_literal: true

module Bunraku
  # A call that the compiler has not made yet, and may never make. It ends before it does more than read data, and at
  # the first question for which it has no answer.
  class Rehearsal < Call
    READS = %i[kind content listing environment].freeze
    HARMLESS = %i[library miss fill log secret code].freeze

    # The frames that the call would send up to there. The block gets the call, and gives the outcome.
    def self.of(answers = nil)
      frames = ''.b
      call = new(frames, answers)
      call.run { yield call }
      frames
    rescue NoMemoryError
      raise
    rescue Exception # rubocop:disable Lint/RescueException
      frames
    end

    def initialize(frames, answers)
      super(self, answers)
      @frames = frames
      @has_asked = false
    end

    def transmit(tag, header, message)
      Channel.append(@frames, tag, header, message) unless @unsupported
    end

    def ask(*)
      @has_asked = true
      super
    end

    def await(*)
      abandon('a question')
    end
    alias ask_aside await

    def inherit(observations)
      abandon('state') if observations.stateful? || observations.patching?
      super
    end

    def observe(observation)
      abandon('an effect') unless @hidden || HARMLESS.include?(observation.first) || may_read?(*observation)
      super
    end

    private

    # The real answer to a question may write what is read after it.
    def may_read?(kind, path = nil, *)
      READS.include?(kind) && !@has_asked && !(kind == :content && path.end_with?('.rb'))
    end
  end
end
