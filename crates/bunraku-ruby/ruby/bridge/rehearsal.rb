# frozen_string_literal: true

module Bunraku
  # A call that the compiler has not made yet, and may never make. It ends before it does more than read data.
  class Rehearsal < Call
    HARMLESS = %i[kind content listing environment miss fill log secret code].freeze

    # The header and body of the message that the call would send, or nil. The block gives the outcome.
    def self.of(&block)
      new.tap { |call| call.run(&block) }.frame
    rescue StandardError, ScriptError, SystemExit
      nil
    end

    attr_reader :frame

    def initialize
      super(self)
    end

    def transmit(_tag, header, message)
      @frame = Channel.dump(header, message) unless @unsupported
    end

    def ask(*)
      abandon('a question')
    end
    alias ask_aside ask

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
