# frozen_string_literal: true

module Bunraku
  # Ties code to the files whose constants it may use without having required them.
  #
  # It goes by names alone, and is settled anew whenever more files have loaded. Erring towards a tie only costs time.
  module Borrowing
    NAME = /(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*/.freeze
    DEFINITION = /(?:^|;)\s*(?:(?:class|module)\s+(#{NAME})|(#{NAME})\s*(?:\|\|)?=(?![=~>]))/.freeze
    USE = /(?<![\w@$])#{NAME}/.freeze
    # These name Puppet's types, and no constants.
    SIGNATURE = /^\s*(?:\w*param|return_type)[ (]+(?:'[^'\n]*'|"[^"#\n]*")/.freeze
    OWN_PATH = /\A(?:#{Regexp.union(OWN_PREFIX, '<internal:', '<main>', *Loader::RUBY_FOLDERS)}|ruby\z)/.freeze
    # Legacy functions open these of Puppet's one by one.
    NAMESPACES = %w[Parser Functions].freeze

    # By the last part of a constant's name, the files that define or reopen it.
    @lenders = {}
    # By file, the last parts of the names that it uses.
    @wanted = {}
    @bits = Hash.new { |bits, path| bits[path] = 1 << bits.size }
    @found = {}

    class << self
      # Tells whether the file defines constants.
      def note(path, code)
        lent = foreign(code.scan(DEFINITION).map { |opened, assigned| opened || assigned }) - NAMESPACES
        lent.each { |name| (@lenders[name] ||= []) << path }
        @wanted[path] = foreign(code.gsub(DEFINITION, '').gsub(SIGNATURE, '').scan(USE)) | @wanted.fetch(path, [])
        @found.clear
        Bunraku.observe(:code, @bits[path]) unless lent.empty? && @wanted[path].empty?
        lent.any?
      end

      # What a call must inherit besides, if it has run the code of the files with these bits. Whether the others were
      # loaded depends on earlier calls, so it cannot be replayed.
      def observations(code)
        @found[code] ||= Observations.new.tap do |found|
          lenders = lenders_to(code)
          next if lenders.empty?

          found << Call::UNREPEATABLE
          lenders.each { |path| (found << [:code, @bits[path]]).inherit(Loader.observations(path)) }
          found.inherit(observations(code | found.code))
        end
      end

      private

      def lenders_to(code)
        paths = @bits.filter_map { |path, bit| path if code.anybits?(bit) }
        paths.flat_map { |path| @wanted[path] }.flat_map { |name| @lenders.fetch(name, []) }.uniq - paths
      end

      def foreign(names)
        names.uniq.reject { |name| own?(name) }.map { |name| name[/\w+\z/] }.uniq
      end

      # Whether it is one of Ruby's or of the worker's.
      def own?(name)
        file = nil
        name.delete_prefix('::').split('::').reduce(Object) do |owner, part|
          return false if !owner.is_a?(Module) || owner.autoload?(part) || !owner.const_defined?(part, false)

          file, = owner.const_source_location(part, false)
          owner.const_get(part, false)
        end
        !file || OWN_PATH.match?(file) || file.end_with?('.so')
      end
    end
  end
end
