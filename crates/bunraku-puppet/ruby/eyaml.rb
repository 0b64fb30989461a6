# frozen_string_literal: true

module BunrakuPuppet
  # Gives hiera-eyaml what the native engine has: a placeholder where there is no key, and a note of each secret.
  class Eyaml
    Placeholder = Struct.new(:to_plain_text)
    KEY_FILES = %i[pkcs7_private_key pkcs7_public_key].freeze

    def initialize(channel, root)
      @channel = channel
      @root = root
    end

    def install
      return unless Puppet.features.hiera_eyaml?

      eyaml = self
      tokens = Module.new do
        define_method(:encrypted_value) do |format, scheme, cipher, *rest|
          eyaml.reveal(scheme, cipher) { super(format, scheme, cipher, *rest) }
        end
      end
      Hiera::Backend::Eyaml::Parser::EncToken.singleton_class.prepend(tokens)
    end

    # The block decrypts.
    def reveal(scheme, cipher)
      KEY_FILES.each { |name| options[name] &&= File.expand_path(options[name], @root) }
      cause = obstacle(scheme)
      return placeholder(cipher, cause) if cause

      yield.tap do |token|
        secret = token.to_plain_text.chomp
        # Hiera interpolates the text afterwards.
        Secrets.note([secret, *secret.scrub.split(/%\{.*?\}/)])
      end
    end

    private

    def options
      Hiera::Backend::Eyaml::Options
    end

    def obstacle(scheme)
      return "#{scheme} is not supported" unless scheme.casecmp?('PKCS7')
      return if ENV.key?(options[:pkcs7_private_key_env_var].to_s) || File.readable?(options[:pkcs7_private_key].to_s)

      'there is no private key that can be read'
    end

    def placeholder(cipher, cause)
      Puppet::Util::Warnings.warnonce("encrypted values are replaced by placeholders, because #{cause}")
      @channel.answer({ cipher: cipher })
      Placeholder.new(@channel.request)
    end
  end
end
