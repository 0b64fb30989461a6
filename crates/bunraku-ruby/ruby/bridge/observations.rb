# frozen_string_literal: true

module Bunraku
  # The inputs and effects of some code that need no answer, each a kind and its details.
  #
  # Those of code that runs once are inherited by many calls, and so are dumped only once.
  class Observations
    UNREPEATABLE = [:unrepeatable].freeze

    # `code` has a bit for each file with constants, used or defined, whose code has run.
    attr_reader :list, :code

    def self.of(list, code = 0)
      list.inject(new(code), :<<)
    end

    def initialize(code = 0)
      @code = code
      @list = []
      @dumped = 0
      @stateful = @patching = @bytes = @inherited = nil
    end

    def <<(observation)
      case observation[0]
      when :code then return tap { @code |= observation[1] }
      when :stateful then @stateful = true
      when :patch then @patching = true
      end
      @list << observation
      self
    end

    def inherit(other)
      @code |= other.code
      return if other.list.empty? || (@inherited ||= {}.compare_by_identity).key?(other)

      @inherited[other] = true
      @stateful ||= other.stateful?
      @patching ||= other.patching?
      @bytes = bytes&.<<(other.bytes) || other.bytes.dup
      @dumped = @list.concat(other.list).size
    end

    def stateful?
      @stateful
    end

    def patching?
      @patching
    end

    # What holds for every call of the code, and not only for its loading.
    def marks
      Observations.of(@list.select { |kind,| %i[stateful patch].include?(kind) }, @code)
    end

    # For the calls that use what this code has left.
    def bequest
      Observations.of(@list.map { |observation| inheritable(observation) }.uniq, @code)
    end

    # The dumps of those that have not been taken, one after the other. Nil if there are none.
    def take
      bytes.tap { @bytes = nil }
    end

    protected

    def bytes
      return @bytes if @dumped == @list.size

      @bytes ||= ''.b
      @list.drop(@dumped).each { |observation| dump(observation) }
      @dumped = @list.size
      @bytes
    end

    private

    # How many parts it has, and then each after its length. Marshal takes longer to start than this to finish.
    def dump(observation)
      parts = observation.compact
      @bytes << parts.size
      parts.each do |part|
        text = part.is_a?(Symbol) ? part.id2name : part
        [text.bytesize, text].pack('Va*', buffer: @bytes)
      end
    end

    def inheritable(observation)
      case observation.first
      when :log then [*observation[0, 3], observation[3] || observation[2]]
      when :miss then UNREPEATABLE
      else observation
      end
    end
  end
end
