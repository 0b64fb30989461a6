# frozen_string_literal: true

module Puppet
  # Small helpers, which templates also have as methods.
  module Util
    WINDOWS_ROOT = %r{\A(?:[a-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+)}i.freeze

    module_function

    def deterministic_rand_int(seed, limit)
      Random.new(seed).rand(limit)
    end

    def deterministic_rand(seed, limit)
      deterministic_rand_int(seed, limit).to_s
    end

    def absolute_path?(path, platform = :posix)
      (platform == :windows ? WINDOWS_ROOT : %r{\A/}).match?(path.to_s)
    end

    def symbolizehash(hash)
      hash.transform_keys { |key| key.respond_to?(:to_sym) ? key.to_sym : key }
    end

    def which(program)
      candidates = program.start_with?('/') ? [program] : ENV.fetch('PATH', '').split(':').product([program])
      candidates.map { |parts| File.join(parts) }.find { |path| File.file?(path) && File.executable?(path) }
    end

    # Orders versions as the language's `versioncmp` does.
    module Package
      extend Bunraku::Namespace

      @answers = {}

      def self.versioncmp(*versions)
        @answers[versions] ||
          (@answers[versions.map(&:dup)] =
             Bunraku::Call.current.ask_aside(:function, :top, 'versioncmp', versions, nil).first)
      end
    end

    # The server is never Windows.
    module Platform
      extend Bunraku::Namespace

      def self.windows?
        false
      end

      def self.jruby?
        false
      end
    end

    # Gives the including class a `fail` that raises Puppet's errors.
    module Errors
      def fail(*parts)
        type = parts.first.is_a?(Class) ? parts.shift : Puppet::Error
        raise type, parts.grep_v(Exception).join(' ')
      end
    end

    # Runs programs on the compiling host.
    module Execution
      extend Bunraku::Namespace

      # What a program printed, and how it ended.
      class ProcessOutput < String
        attr_reader :exitstatus

        def initialize(text, exitstatus)
          super(text)
          @exitstatus = exitstatus
        end
      end

      def self.execute(command, options = { failonfail: true, combine: true })
        unknown = options.keys - %i[failonfail combine]
        Bunraku.unsupported("the option #{unknown.first} of #{self}.execute") if unknown.any?

        line = command.is_a?(Array) ? command.flatten.map(&:to_s) : command
        output = run(line, options[:combine] ? %i[child out] : File::NULL)
        return output if output.exitstatus&.zero? || !options[:failonfail]

        raise ExecutionFailure, "Execution of '#{[*line].join(' ')}' returned #{output.exitstatus}: #{output.strip}"
      end

      def self.run(line, errors)
        text = IO.popen({ 'LANG' => 'C', 'LC_ALL' => 'C' }, line, err: errors, &:read)
        ProcessOutput.new(text, Process.last_status.exitstatus)
      rescue SystemCallError => e
        ProcessOutput.new(e.message, 1)
      end
      private_class_method :run
    end

    # JSON with Puppet's error class.
    module Json
      extend Bunraku::Namespace
      class ParseError < StandardError; end

      def self.load(text, options = {})
        JSON.parse(text.respond_to?(:read) ? text.read : text, symbolize_names: options[:symbolize_keys])
      rescue JSON::ParserError => e
        raise ParseError, e.message
      end

      def self.dump(value, options = {})
        options[:pretty] ? JSON.pretty_generate(value) : JSON.generate(value)
      end
    end

    # YAML without arbitrary classes, with Puppet's error class.
    module Yaml
      extend Bunraku::Namespace
      class YamlLoadError < Puppet::Error; end

      def self.safe_load(text, classes = [], path = nil)
        YAML.safe_load(text, permitted_classes: classes, aliases: true, filename: path) || false
      rescue Psych::Exception => e
        raise YamlLoadError, e.message
      end

      def self.safe_load_file(path, classes = [])
        safe_load(File.read(path, encoding: 'bom|utf-8'), classes, path.to_s)
      end
    end

    # Types mix this in for the agent's sake.
    module Checksums
      extend Bunraku::Namespace
    end
  end

  # Ruby's file methods under Puppet's names.
  module FileSystem
    extend Bunraku::Namespace

    %i[exist? file? directory? symlink? executable? readlink binread size stat expand_path].each do |name|
      define_singleton_method(name) { |*arguments| File.public_send(name, *arguments) }
    end

    def self.read(path, options = {})
      File.read(path, **options)
    end
  end
end

# Puppet 7's dialect of JSON, in which text is bytes. Reading is what modules do with it.
module PSON
  extend Bunraku::Namespace
  class ParserError < StandardError; end

  class << self
    def parse(text)
      Bunraku.unsupported('PSON, which Puppet 8 lacks unless its gem is installed') if Puppet.version.to_i >= 8
      text = text.read if text.respond_to?(:read)
      raise ParserError, "source '#{text[0, 20]}' not in PSON!" unless /\A\s*[\[{]|\A\s*\z/.match?(text)

      JSON.parse(text, allow_nan: true, max_nesting: false) unless text.strip.empty?
    rescue JSON::ParserError => e
      raise ParserError, e.message
    end
    alias load parse
  end
end
