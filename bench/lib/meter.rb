# frozen_string_literal: true

require 'fiddle'

module Bench
  Failure = Class.new(StandardError)

  # Runs commands, and accounts for every process that they start.
  class Meter
    Usage = Struct.new(:wall, :cpu, :output)

    PR_SET_CHILD_SUBREAPER = 36
    SAMPLE_SECONDS = 0.02

    def initialize(scratch)
      @output = File.join(scratch, 'stdout')
      @errors = File.join(scratch, 'stderr')
      adopt_orphans
    end

    # Seconds until the command ends, and CPU seconds of it and all its descendants.
    def run(*command, exits: [0])
      cpu = children_cpu
      status, wall = timed(command)
      Process.waitall
      raise Failure, "#{command.join(' ')}: #{status}\n#{last_errors}" unless exits.include?(status.exitstatus)

      Usage.new(wall, children_cpu - cpu, File.read(@output))
    end

    # The highest sum of the descendants' resident memory during the block, in MiB. Shared pages count for each.
    def peak_memory
      peak = 0
      sampler = Thread.new { peak = [peak, resident_below(Process.pid)].max while sleep(SAMPLE_SECONDS) }
      yield
      peak / 1024
    ensure
      sampler.kill
    end

    private

    def timed(command)
      started = now
      [Process.wait2(Process.spawn(*command, in: File::NULL, out: @output, err: @errors)).last, now - started]
    rescue Errno::ENOENT => e
      raise Failure, e.message
    end

    # A worker that outlives its parent becomes our child, so its CPU time is not lost.
    def adopt_orphans
      prctl = Fiddle::Function.new(Fiddle::Handle::DEFAULT['prctl'], [Fiddle::TYPE_LONG] * 5, Fiddle::TYPE_INT)
      raise Failure, 'cannot adopt orphaned processes' unless prctl.call(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0).zero?
    end

    def resident_below(pid)
      children = Dir.glob("/proc/#{pid}/task/*/children").flat_map { |path| proc_file(path).split }
      children.sum { |child| proc_file("/proc/#{child}/status")[/^VmRSS:\s*(\d+)/, 1].to_i + resident_below(child) }
    end

    def proc_file(path)
      File.read(path)
    rescue Errno::ENOENT, Errno::ESRCH
      ''
    end

    def children_cpu
      Process.times.then { |times| times.cutime + times.cstime }
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end

    def last_errors
      File.readlines(@errors).last(10).join
    end
  end
end
