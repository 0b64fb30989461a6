# frozen_string_literal: true

module Bunraku
  # What a file that keeps state may remember of earlier calls, for this node or for others.
  class Kept
    LASTING = %i[content kind listing environment library volatile].freeze
    BORROWED_ANSWER = [:volatile, "what it may have kept from another node's compile"].freeze

    @by_path = Hash.new { |known, path| known[path] = new }

    # What a call must observe besides. `questions` are the hashes of those that it asked.
    def self.recall(observations, questions)
      lasting = observations.select { |kind,| LASTING.include?(kind) }
      stateful = observations.uniq.select { |kind, path| kind == :stateful && path }
      stateful.flat_map { |_, path| @by_path[path].recall(lasting, questions) }
    end

    def initialize
      @observations = []
      @questions = {}
      @most_questions = 0
    end

    def recall(lasting, questions)
      @observations |= lasting
      spares_question?(questions) ? [*@observations, BORROWED_ANSWER] : @observations
    end

    private

    # A call that asks less than others did may have kept an answer, which is no read of this node unless it has asked.
    def spares_question?(questions)
      own = Worker.session[self] ||= {}
      questions.each { |question| own[question] = @questions[question] = true }
      @most_questions = [@most_questions, questions.size].max
      questions.size < @most_questions && own.size < @questions.size
    end
  end
end
