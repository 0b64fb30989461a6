# frozen_string_literal: true

module Bunraku
  # Turns a template into Ruby with ERB's compiler, in Puppet's trim mode.
  module ErbSource
    # ERB's own scanner tries every kind of tag at every character, which takes longer than compiling the result.
    class Scanner
      OPENING = /<%[-%=#]?/.freeze
      CLOSING = /[-%]?%>/.freeze

      # The compiler sets this while it is inside a tag.
      attr_accessor :stag

      def initialize(text)
        @input = StringScanner.new(text)
      end

      def scan
        while (passed = @input.scan_until(stag ? CLOSING : OPENING))
          mark = @input.matched
          text = passed.delete_suffix(mark)
          yield mark == '<%-' ? without_indentation(text) : text
          yield mark.delete('-')
          yield :cr if mark == '-%>' && (@input.eos? || @input.skip("\n"))
        end
        yield @input.rest
      end

      private

      def without_indentation(text)
        line = (text.rindex("\n") || -1) + 1
        text.index(/[^ \t]/, line) ? text : text[0, line]
      end
    end

    # Whether `-%>` trims a CRLF depends on ERB's version.
    module Scanning
      def make_scanner(text)
        text.include?("-%>\r") ? super : Scanner.new(text)
      end
    end

    # The source and its encoding. The output starts as the value of `output`, and takes each part by `add`.
    def self.of(text, output, add)
      compiler = (@compiler ||= Class.new(ERB::Compiler) { include Scanning }).new('-')
      compiler.pre_cmd = ["_erbout = #{output}"]
      compiler.put_cmd = compiler.insert_cmd = "_erbout.#{add}"
      compiler.post_cmd = ['_erbout']
      yield compiler if block_given?
      compiler.compile(text)
    end
  end
end
