# frozen_string_literal: true

# The part of Puppet's Ruby API that modules use while a catalog is compiled.
module Puppet
  extend Bunraku::Namespace

  class Error < RuntimeError
    attr_accessor :original

    def initialize(message = nil, original = nil)
      super(message)
      @original = original
    end
  end

  # An error that may know its place in a manifest.
  module ExternalFileError
    attr_accessor :file, :line, :pos
    attr_reader :basic_message

    def initialize(message = nil, file = nil, line = nil, *rest)
      super(message, rest.grep(Exception).first)
      @basic_message = message.to_s
      @file = file if file.is_a?(String) && !file.empty?
      @line = line
      @pos = rest.grep(Integer).first
    end

    def to_s
      place = { file: file, line: line, column: pos }.compact.map { |part| part.join(': ') }
      place.empty? ? super : "#{super} (#{place.join(', ')})"
    end
  end

  class ParseError < Error
    include ExternalFileError
  end

  class ResourceError < Error
    include ExternalFileError
  end

  class DevError < Error
    include ExternalFileError
  end

  class ParseErrorWithIssue < ParseError; end
  class PreformattedError < ParseErrorWithIssue; end
  class ExecutionFailure < Error; end

  module DataBinding
    extend Bunraku::Namespace
    class LookupError < Error; end
  end

  module Util
    extend Bunraku::Namespace

    # `notice`, `warning` and their kind. Levels below `notice` are not kept.
    module Logging
      %i[notice warning err alert emerg crit].each do |level|
        define_method(level) do |message = nil|
          Bunraku.observe(:log, level, (message.is_a?(Array) ? message.join(' ') : message.to_s).scrub, nil)
          nil
        end
      end

      def debug(_message = nil); end

      def info(_message = nil); end

      def deprecation_warning(message, key = nil)
        warn_once('deprecations', key || message, message)
      end

      def warn_once(_kind, key, message, *)
        Bunraku.observe(:log, :warning, message.to_s.scrub, key.to_s.scrub)
        nil
      end

      def log_exception(error, message = :default, *)
        err(message == :default ? error.message : message)
      end
    end
  end

  # The server's settings: those that `$settings::` offers.
  class Settings
    include Bunraku::Partial

    def [](name)
      case name.to_sym
      when :strict then Puppet.version.to_i >= 8 ? :error : :warning
      when :tasks, :trace then false
      when :environment then Bunraku.ask(:variable, :top, 'environment')&.first
      else (Bunraku.ask(:variable, :top, "settings::#{name}") || Bunraku.unsupported("the setting #{name}")).first
      end
    end
    alias value []
  end

  # Which optional libraries the server has.
  class Features
    KNOWN = { posix: true, microsoft_windows: false, pe_license: false, bolt: false }.freeze
    # Puppet defines these too, by tests of the server that cannot be made here.
    UNKNOWN = %i[cfpropertylist hiera hiera_eyaml libshadow libuser manages_symlinks minitar pson puppetserver_ca root
                 selinux sqlite ssh syslog telnet].freeze

    def initialize
      @libraries = { hocon: ['hocon'], msgpack: ['msgpack'], ldap: ['ldap'], zlib: ['zlib'] }
    end

    def add(name, options = {}, &test)
      @libraries[name.to_sym] = test || Array(options[:libs])
    end

    def method_missing(method, *)
      name = method.to_s.delete_suffix('?').to_sym
      KNOWN.fetch(name) do
        Bunraku::Loader.find_all("puppet/feature/#{name}.rb").first&.then { |path| Bunraku::Loader.run(path) }
        Bunraku.unsupported("Puppet.features.#{method}") if UNKNOWN.include?(name)
        @libraries.key?(name) && present?(@libraries[name])
      end
    end

    def respond_to_missing?(method, *)
      method.end_with?('?')
    end

    private

    def present?(need)
      need.is_a?(Proc) ? need.call : need.each { |library| require library } && true
    rescue LoadError
      false
    end
  end

  extend Util::Logging

  class << self
    def version
      Puppet::PUPPETVERSION
    end

    def settings
      @settings ||= Settings.new
    end

    def [](name)
      settings[name]
    end

    def features
      @features ||= Features.new
    end

    def lookup(key)
      case key
      when :current_environment then Node::Environment.new
      when :global_scope then Parser::Scope.new(:top)
      else Bunraku.unsupported("Puppet.lookup(#{key.inspect})")
      end
    end
  end
end

# Where modules keep the code that they share.
module PuppetX; end

# A server's own facts are not the node's. These few are the same on any server.
module Facter
  extend Bunraku::Namespace

  def self.value(name)
    known = { 'kernel' => 'Linux', 'puppetversion' => Puppet.version }
    known.fetch(name.to_s) { Bunraku.unsupported("Facter.value for the server's fact '#{name}'") }
  end
end

# Puppet's translation helpers, which are on every object.
module Kernel
  private

  def _(text)
    text
  end

  def n_(singular, plural, count)
    count == 1 ? singular : plural
  end
end
