# frozen_string_literal: true

require 'rbconfig'

module Bench
  # Private network and mount namespaces, so that neither engine waits for the network and stubs touch only this run.
  module Isolation
    MARK = 'BUNRAKU_BENCH_OUTER_MOUNTS'

    def self.enter(stubs)
      mounts = File.readlink('/proc/self/ns/mnt')
      restart(mounts) if ENV.fetch(MARK, mounts) == mounts
      stubs.each { |path| system('mount', '--bind', '/bin/true', path) || abort("bench: cannot stub #{path}") }
    end

    def self.restart(mounts)
      as_root = Process.euid.zero? ? [] : ['--map-root-user']
      exec({ MARK => mounts }, 'unshare', '--net', '--mount', *as_root, RbConfig.ruby, $PROGRAM_NAME, *ARGV)
    end
  end
end
