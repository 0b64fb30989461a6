# frozen_string_literal: true

require 'fiddle'
require_relative 'processes'

module Bench
  Failure = Class.new(StandardError)

  # Runs commands, and accounts for every process that they start.
  class Meter
    Usage = Struct.new(:wall, :cpu, :output)

    PR_SET_CHILD_SUBREAPER = 36
    SAMPLE_SECONDS = 0.02
    # How many times as long as a turn the other command runs before the next.
    PEER_SHARE = 3

    def initialize(scratch)
      @files = File.join(scratch, 'command')
      @peer_files = File.join(scratch, 'peer')
      adopt_orphans
    end

    # Seconds until the command ends, and CPU seconds of it and all its descendants.
    def run(*command, exits: [0])
      cpu = children_cpu
      status, wall = timed { Process.wait2(start(command, @files)).last }
      await_orphans
      Usage.new(wall, children_cpu - cpu, output(command, status, exits, @files))
    end

    # Runs a long command in turns with the block, so that a machine whose speed drifts treats them alike. Gives the
    # command's output, and the block's value for each turn.
    def alternate(*command, exits: [0], &turn)
      first, seconds = timed(&turn)
      values = [first]
      @peer = start(command, @peer_files)
      until (status = peer_status_within(seconds * PEER_SHARE))
        values << Processes.pausing_busiest_below(@peer, &turn)
      end
      [output(command, status, exits, @peer_files), values]
    ensure
      Process.kill(:TERM, @peer) if @peer && !status
      @peer = nil
    end

    # The highest sum of the descendants' resident memory during the block, in MiB. Shared pages count for each.
    def peak_memory
      peak = 0
      sampler = Thread.new { peak = [peak, resident_kib].max while sleep(SAMPLE_SECONDS) }
      yield
      # A sampler that has failed has missed the peak, and this raises its error.
      sampler.join(0)
      peak / 1024
    ensure
      sampler.kill
    end

    private

    def timed
      started = now
      [yield, now - started]
    end

    def start(command, files)
      Process.spawn(*command, in: File::NULL, out: "#{files}.out", err: "#{files}.err")
    rescue Errno::ENOENT => e
      raise Failure, e.message
    end

    def output(command, status, exits, files)
      return File.read("#{files}.out") if exits.include?(status.exitstatus)

      raise Failure, "#{command.join(' ')}: #{status}\n#{File.readlines("#{files}.err").last(10).join}"
    end

    def peer_status_within(seconds)
      deadline = now + seconds
      sleep(SAMPLE_SECONDS) until (ended = Process.wait2(@peer, Process::WNOHANG)) || now > deadline
      ended&.last&.tap { await_orphans }
    end

    def await_orphans
      while (orphan = (Processes.children(Process.pid) - [@peer]).first)
        Process.wait(orphan)
      end
    end

    # A worker that outlives its parent becomes our child, so its CPU time is not lost.
    def adopt_orphans
      prctl = Fiddle::Function.new(Fiddle::Handle::DEFAULT['prctl'], [Fiddle::TYPE_LONG] * 5, Fiddle::TYPE_INT)
      raise Failure, 'cannot adopt orphaned processes' unless prctl.call(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0).zero?
    end

    def resident_kib
      Processes.descendants(Process.pid).sum { |pid| Processes.resident_kib(pid) }
    end

    def children_cpu
      Process.times.then { |times| times.cutime + times.cstime }
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
