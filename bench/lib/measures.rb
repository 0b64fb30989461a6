# frozen_string_literal: true

require 'etc'
require 'fileutils'
require 'json'
require_relative 'cold_puppet'
require_relative 'fleet'
require_relative 'meter'

module Bench
  # Takes the measures, and prints each as a row of a Markdown table. Every run of bunraku starts with an empty cache.
  class Measures
    def initialize(options, scratch)
      @options = options
      @scratch = scratch
      @meter = Meter.new(scratch)
      @fleet = Fleet.new(options, scratch)
      @puppet_version = @meter.run('puppet', '--version').output.strip
      @settings = options.slice(:repo, :overlay, :manifest, :modulepath, :'hiera-config')
                         .merge('puppet-version': @puppet_version)
                         .map { |name, value| "--#{name}=#{value}" }
    end

    def report
      puts versions_and_hardware
      puts "#{@fleet.names.size} nodes; stubbed: #{@options[:stub].empty? ? 'nothing' : @options[:stub].join(', ')}"
      puts '', '| Work | Measured | Against | Ratio |', '|---|---|---|---|'
      @options[:measure].each { |name| send(name) }
    end

    private

    def versions_and_hardware
      "#{@meter.run(@options[:bunraku], '--version').output.strip}, Puppet #{@puppet_version}, " \
        "Ruby #{RUBY_VERSION}; #{Etc.nprocessors} cores of #{File.read('/proc/cpuinfo')[/^model name.*: (.*)/, 1]}"
    end

    def cpu
      nodes, turns = beside_puppet
      equal = nodes.count { |node| node['equal'] }
      spread = "mean of #{turns.size} turns, #{turns.min.round(2)} to #{turns.max.round(2)} s"
      row("CPU for all nodes (#{spread}), against warm Puppet (#{equal} equal)", turns.sum / turns.size, puppet_cpu.sum)
    end

    def jobs
      row('Wall time with two jobs, against one', *in_turns { [2, 1].map { |jobs| compile(jobs: jobs).wall } })
    end

    def cold
      node = @fleet.names.first
      puppet = ColdPuppet.new(@options, @fleet, @scratch).command(node)
      times = in_turns { [with_empty_cache { bunraku('compile', node).wall }, cold_puppet(puppet)] }
      row("Wall time for #{node}, against `puppet catalog compile`", *times)
    end

    def diff
      @options[:diff].each do |commit|
        ours = median do
          with_empty_cache { bunraku('diff', "#{commit}^", "#{commit}^") }
          bunraku('diff', "#{commit}^", commit, exits: [0, 2]).wall
        end
        row("Wall time to diff #{commit}, base cached, against warm Puppet's median node",
            ours, middle(puppet_cpu))
      end
    end

    def memory
      peak = @meter.peak_memory { compile(jobs: 2) }
      puts "| Peak memory with two jobs | #{peak} MiB | | |"
      memory_of_copies(peak) if @options[:copies]
    end

    # A copy may fail where code knows its original by name, so the row says how many compiled.
    def memory_of_copies(original)
      facts = @fleet.copies(@options[:copies])
      overlay = "--overlay=#{@fleet.overlay_for_copies}"
      peak = @meter.peak_memory { compile(overlay, jobs: 2, facts: facts, exits: [0, 1]) }
      compiled = Dir.glob('*.json', base: "#{@scratch}/out").size
      puts "| Peak memory at #{@options[:copies]} nodes (#{compiled} compiled), against the fleet's " \
           "| #{peak} MiB | #{original} MiB | #{peak.fdiv(original).round(2)} times as much |"
    end

    def cold_puppet(command)
      usage = @meter.run(*command)
      usage.output.include?('"resources"') ? usage.wall : raise(Failure, "Puppet printed no catalog: #{usage.output}")
    end

    # One worker compiles every node. Its own clocks leave out the start of Ruby and the loading of Puppet.
    # Gives its nodes, and our CPU time for the whole fleet in each of the turns between.
    def beside_puppet
      @beside_puppet ||= begin
        verify = command('verify', '--jobs=1', '--format=json', cache: 'peer-cache')
        report, turns = @meter.alternate(*verify, exits: [0, 2]) { compile(jobs: 1).cpu }
        [JSON.parse(report)['nodes'], turns]
      end
    end

    # It stands for wall time too, to which the pauses add.
    def puppet_cpu
      beside_puppet.first.map { |node| node['puppet']['cpu_seconds'] }
    end

    def compile(*arguments, jobs:, **how)
      with_empty_cache { bunraku('compile', "--out=#{@scratch}/out", "--jobs=#{jobs}", *arguments, **how) }
    end

    def bunraku(*arguments, exits: [0], **inputs)
      @meter.run(*command(*arguments, **inputs), exits: exits)
    end

    def command(name, *arguments, facts: @fleet.facts_folder, cache: 'cache')
      [@options[:bunraku], name, *@settings, "--facts=#{facts}", "--cache-dir=#{@scratch}/#{cache}", *arguments]
    end

    def with_empty_cache
      FileUtils.rm_rf(["#{@scratch}/cache", "#{@scratch}/out"])
      yield
    end

    def median(&run)
      middle(Array.new(@options[:runs], &run))
    end

    # The block times both, so that a machine whose speed drifts treats them alike.
    def in_turns(&run)
      Array.new(@options[:runs], &run).transpose.map { |times| middle(times) }
    end

    def middle(numbers)
      numbers.sort.values_at((numbers.size - 1) / 2, numbers.size / 2).sum / 2
    end

    def row(work, measured, against)
      ratio = (against / measured).round(2)
      puts "| #{work} | #{measured.round(3)} s | #{against.round(3)} s | #{ratio} times as fast |"
    end
  end
end
