# frozen_string_literal: true

require 'optparse'

module Bench
  # The command line.
  module Options
    MEASURES = %w[cpu jobs cold diff memory].freeze
    DEFAULTS = {
      bunraku: File.expand_path('../../target/release/bunraku', __dir__),
      repo: '.', measure: MEASURES, runs: 3, diff: [], stub: []
    }.freeze
    SWITCHES = [
      ['--bunraku PROGRAM', 'The build to measure [target/release/bunraku]'],
      ['--repo DIR', 'The control repository [.]'],
      ['--facts DIR', 'Holds NODE.json or NODE.yaml [facts in the overlay or the repository]'],
      ['--overlay DIR', 'As for bunraku'],
      ['--manifest PATH', 'As for bunraku'],
      ['--modulepath DIRS', 'As for bunraku'],
      ['--hiera-config FILE', 'As for bunraku'],
      ['--nodes NAMES', Array, 'Only these nodes; the first is the one for the cold start'],
      ['--sample N', Integer, 'Only N nodes, evenly spread'],
      ['--measure NAMES', Array, "Some of #{MEASURES.join(',')} [all]"],
      ['--runs N', Integer, 'Times for jobs, cold and diff are the median of N runs [3]'],
      ['--diff COMMITS', Array, 'Commits to diff against their parents'],
      ['--copies N', Integer, 'Also measure memory with the fleet grown to N nodes'],
      ['--stub PROGRAMS', Array, 'Paths that run `true` for both engines']
    ].freeze

    def self.parse(arguments)
      parser = OptionParser.new('Usage: bench/run [options]')
      SWITCHES.each { |switch| parser.on(*switch) }
      options = DEFAULTS.dup
      faults = faults(parser.parse(arguments, into: options), options)
      faults.empty? ? options : abort("bench: #{faults.first}")
    rescue OptionParser::ParseError => e
      abort "bench: #{e.message}"
    end

    def self.faults(extra_arguments, options)
      extra_arguments.map { |argument| "unexpected argument #{argument}" } +
        (options[:measure] - MEASURES).map { |name| "no measure is called #{name}" } +
        %i[runs sample copies].select { |name| options.fetch(name, 1) < 1 }.map { |name| "--#{name} must be positive" }
    end
  end
end
