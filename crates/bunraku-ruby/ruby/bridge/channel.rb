# frozen_string_literal: true

# The worker's side of the bridge. Modules' code sees only what is under `Puppet`.
module Bunraku
  # What the paths of the worker's own files start with.
  OWN_PREFIX = '<bunraku>/'

  # Frames to and from the compiler: a tag, a header and a body.
  class Channel
    NOTHING = ''.b.freeze

    def self.append(frames, tag, header, message)
      body = Marshal.dump(message)
      header ||= NOTHING
      [tag, header.bytesize, body.bytesize, header, body].pack('VVVa*a*', buffer: frames)
    end

    # Takes over the standard streams, so that a module's `puts` or `gets` cannot reach the compiler.
    def initialize
      @input = $stdin.dup.binmode
      @output = $stdout.dup.binmode
      @output.sync = true
      @outgoing = ''.b
      $stdin.reopen(File::NULL)
      $stdout.reopen(File::NULL, 'w')
    end

    def receive
      @output.write(@outgoing)
      @outgoing.clear
      # This fills Ruby's buffer, where each `read` would be a system call.
      exit!(0) if @input.eof?
      tag, header_size, body_size = @input.read(12).unpack('VVV')
      [tag, header_size.zero? ? nil : Marshal.load(@input.read(header_size)), @input.read(body_size)]
    end

    # The frame leaves when the worker next waits, so the compiler wakes once for all that need no answer.
    def transmit(tag, header, message)
      Channel.append(@outgoing, tag, header, message)
    end
  end
end
