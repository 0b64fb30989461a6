# frozen_string_literal: true

module Bunraku
  # A call that the compiler has not made yet, and may never make. It ends before it does more than read data, and at
  # the first question for which it has no answer.
  class Rehearsal < Call
    HARMLESS = %i[kind content listing environment library miss fill log secret code].freeze

    # The frames that the call would send up to there. The block gets the call, and gives the outcome.
    def self.of(answers = nil)
      frames = ''.b
      call = new(frames, answers)
      call.run { yield call }
      frames
    rescue StandardError, ScriptError, SystemExit
      frames
    end

    def initialize(frames, answers)
      super(self, answers)
      @frames = frames
    end

    def transmit(tag, header, message)
      Channel.append(@frames, tag, header, message) unless @unsupported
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
      kind, path = observation
      loads_code = kind == :content && path.end_with?('.rb')
      abandon('an effect') if !@hidden && (loads_code || !HARMLESS.include?(kind))
      super
    end
  end
end
