# frozen_string_literal: true

module Bunraku
  # What a file with state, or a variable that files share, may remember of earlier calls, for any node.
  class Kept
    LASTING = %i[content kind listing environment library volatile].freeze
    BORROWED_ANSWER = Observations.of([[:volatile, "what it may have kept from another node's compile"]])

    @by_holder = Hash.new { |known, holder| known[holder] = new }

    # What a call must inherit besides. `questions` are the hashes of those that it asked.
    def self.recall(observations, questions)
      lasting = observations.select { |kind,| LASTING.include?(kind) }
      stateful = observations.filter_map { |kind, holder| holder if kind == :stateful }.uniq
      stateful.flat_map { |holder| @by_holder[holder].recall(lasting, questions) }
    end

    def initialize
      @observed = {}
      @observations = Observations.new
      @questions = {}
    end

    def recall(lasting, questions)
      lasting.each { |observation| @observed[observation] = true }
      @observations = Observations.of(@observed.keys) if @observed.size > @observations.list.size
      spares_question?(questions) ? [@observations, BORROWED_ANSWER] : [@observations]
    end

    private

    # The answer to what only other nodes have asked may have been kept, and is no read of this one.
    def spares_question?(questions)
      own = Worker.session[self] ||= {}
      questions.each { |question| own[question] = @questions[question] = true }
      own.size < @questions.size
    end
  end
end
