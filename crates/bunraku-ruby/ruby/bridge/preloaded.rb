# frozen_string_literal: true

module Bunraku
  # Puppet has loaded much of the standard library before a module's code runs, and modules count on that.
  # Here each part loads when it is first named.
  module Preloaded
    CONSTANTS = {
      'base64' => %i[Base64], 'benchmark' => %i[Benchmark], 'cgi' => %i[CGI], 'date' => %i[Date DateTime],
      'delegate' => %i[Delegator SimpleDelegator], 'digest' => %i[Digest], 'erb' => %i[ERB], 'etc' => %i[Etc],
      'fileutils' => %i[FileUtils], 'find' => %i[Find], 'forwardable' => %i[Forwardable], 'ipaddr' => %i[IPAddr],
      'json' => %i[JSON], 'logger' => %i[Logger], 'net/http' => %i[Net], 'openssl' => %i[OpenSSL],
      'ostruct' => %i[OpenStruct], 'pathname' => %i[Pathname], 'resolv' => %i[Resolv], 'ripper' => %i[Ripper],
      'securerandom' => %i[SecureRandom], 'set' => %i[Set], 'shellwords' => %i[Shellwords],
      'singleton' => %i[Singleton], 'stringio' => %i[StringIO], 'strscan' => %i[StringScanner],
      'socket' => %i[Addrinfo BasicSocket IPSocket Socket SocketError TCPSocket UDPSocket UNIXSocket],
      'tempfile' => %i[Tempfile], 'timeout' => %i[Timeout], 'uri' => %i[URI], 'yaml' => %i[Psych YAML],
      'zlib' => %i[Zlib]
    }.flat_map { |feature, names| names.product([feature]) }.to_h.freeze

    # Methods that those libraries add to core classes, and words that tell of a need for one.
    MENTIONS = {
      /\bto_json\b|\bJSON\b/ => 'json', /\bto_yaml\b|\b(?:YAML|Psych)\b/ => 'yaml', /\bto_set\b|\bSet\b/ => 'set',
      /\bshell(?:escape|split|join)\b/ => 'shellwords', /\bPathname\b/ => 'pathname', /\bURI\b/ => 'uri',
      /\bDigest\b/ => 'digest', /\bto_date(?:time)?\b/ => 'date', /\bDir\.(?:mk)?tmpdir\b/ => 'tmpdir',
      /\bTime\.(?:parse|strptime)\b|\.(?:iso8601|xmlschema|rfc2?822|httpdate)\b/ => 'time', /\bCGI\b/ => 'cgi',
      /\$(?:CHILD_STATUS|ERROR_INFO|LAST_MATCH_INFO|PROCESS_ID|MATCH)\b/ => 'English'
    }.freeze
    # Word boundaries would make Ruby try it at every position.
    ANY_MENTION = Regexp.new(MENTIONS.keys.map(&:source).join('|').gsub('\b', ''))

    FEATURES = (CONSTANTS.values | MENTIONS.values).freeze

    # Whether it loads by itself, or is a part of one that does.
    def self.feature?(name)
      FEATURES.include?(name) || name.start_with?('digest/', 'rubygems')
    end

    def self.prepare(code)
      return unless ANY_MENTION.match?(code.scrub)

      code = Source.code_of(code)
      MENTIONS.each { |mention, feature| require feature if mention.match?(code) }
    end

    # Comes before every `const_missing` but those of the modules that define their own. What is missing now may be
    # there for a node that has loaded more.
    module Constants
      def const_missing(name)
        Preloaded.constant(name) || Bunraku.observe(:unrepeatable).then { super }
      end
    end

    # For code that computes the name. The library's own method takes the place of each.
    module Conversions
      { to_json: 'json', to_yaml: 'yaml' }.each do |name, feature|
        define_method(name) { |*arguments| Kernel.require(feature).then { public_send(name, *arguments) } }
        ruby2_keywords(name)
      end
    end

    def self.constant(name)
      Bunraku.unsupported(name.to_s) if %i[Hiera Concurrent DeepMerge].include?(name)
      return unless CONSTANTS.key?(name)

      require CONSTANTS[name]
      Object.const_get(name) if Object.const_defined?(name)
    end

    Module.prepend(Constants)
    Object.include(Conversions)
  end
end
