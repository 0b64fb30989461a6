# frozen_string_literal: true

module PuppetX
  module Probe
    # Shared code that a function finds on the load path.
    module Helper
      def self.twice(number)
        number * 2
      end
    end
  end
end
