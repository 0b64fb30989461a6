# frozen_string_literal: true

module Bunraku
  # The variables' strings that one template holds. It may change them in place, as it can in Puppet.
  class Texts
    Held = Struct.new(:which, :name, :text, :reported)
    # Each use of a match variable is a new string.
    MATCH_VARIABLE = /\A\d+\z/.freeze

    def self.hold(which, name, value)
      Call.current.texts&.hold(which, name, value) || value
    end

    def initialize
      @held = []
    end

    # For an instance variable, as the template starts.
    def start(variable, value)
      @held << Held.new(:caller, variable[1..], value, value.dup) if value.is_a?(String)
      value
    end

    # Gives the one object that the template has for this variable.
    def hold(which, name, value)
      return value if !value.is_a?(String) || MATCH_VARIABLE.match?(name)

      known = @held.find { |held| held.name == name && held.which == which && held.text == value }
      @held << Held.new(which, name, value, value.dup) unless known
      known ? known.text : value
    end

    def report_changes
      changed = @held.find { |held| held.text != held.reported }
      return unless changed

      if @held.count { |held| held.reported == changed.reported } > 1
        Bunraku.unsupported("a change in place to $#{changed.name}, whose string the template has by another name too")
      end
      changed.reported = changed.text.dup
      # Before this question, like any other, the remaining changes are reported.
      Bunraku.ask(:rewrite, changed.which, changed.name, changed.text)
    end
  end
end
