# frozen_string_literal: true

module Bench
  # What Linux tells of running processes. One that has ended has no children, memory or time.
  module Processes
    class << self
      def children(pid)
        Dir.glob("/proc/#{pid}/task/*/children").flat_map { |path| read(path).split.map(&:to_i) }
      rescue Errno::ESRCH
        []
      end

      def descendants(pid)
        children(pid).flat_map { |child| [child, *descendants(child)] }
      end

      def resident_kib(pid)
        read("/proc/#{pid}/status")[/^VmRSS:\s*(\d+)/, 1].to_i
      end

      # Stops the descendant that has run the longest, for as long as the block takes.
      def pausing_busiest_below(pid)
        busiest = descendants(pid).max_by { |child| read("/proc/#{child}/schedstat").to_i }
        signal(:STOP, busiest)
        yield
      ensure
        signal(:CONT, busiest)
      end

      private

      def signal(name, pid)
        Process.kill(name, pid) if pid
      rescue Errno::ESRCH
        nil
      end

      def read(path)
        File.read(path)
      rescue Errno::ENOENT, Errno::ESRCH
        ''
      end
    end
  end
end
