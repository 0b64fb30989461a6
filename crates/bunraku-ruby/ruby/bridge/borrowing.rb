# frozen_string_literal: true

module Bunraku
  # Ties code to the files whose constants it may use without having required them.
  #
  # It goes by names alone, and is settled anew whenever more files have loaded. Erring towards a tie only costs time.
  module Borrowing
    NAME = /(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*/.freeze
    DEFINITION = /[\n;]\s*(?:(?:class|module)\s+(#{NAME})|(#{NAME})\s*(?:\|\|)?=(?![=~>]))/.freeze
    USE = /(?<![\w@$])#{NAME}/.freeze
    # These name Puppet's types, and no constants.
    SIGNATURE = /\n\s*(?:\w*param|return_type)[ (]+(?:'[^'\n]*'|"[^"#\n]*")/.freeze
    OWN_PATH = /\A(?:#{Regexp.union(OWN_PREFIX, '<internal:', '<main>', *Loader::RUBY_FOLDERS)}|ruby\z)/.freeze
    # Legacy functions open these of Puppet's one by one.
    NAMESPACES = %w[Parser Functions].freeze

    # By the last part of a constant's name, the files that define or reopen it.
    @lenders = {}
    # By file, the last parts of the names that it uses.
    @wanted = {}
    @paths = []
    @bits = Hash.new { |bits, path| bits[path] = 1 << (@paths.push(path).size - 1) }
    @found = {}

    class << self
      # Tells whether the file defines constants. `code` is from `Source.code_of`.
      def note(path, code)
        defined, used = names_in(code)
        lent = defined - NAMESPACES
        lent.each { |name| (@lenders[name] ||= []) << path }
        @found.clear if lent.any? || (@bits.key?(path) && (used - @wanted[path]).any?)
        @wanted[path] = used | @wanted.fetch(path, [])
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

      def names_in(code)
        defined = []
        rest = code.gsub(DEFINITION) do
          defined.concat(Regexp.last_match.captures.compact)
          "\n"
        end
        [foreign(defined), foreign(rest.gsub(SIGNATURE, "\n").scan(USE))]
      end

      def paths_of(code)
        return [] if code.zero?

        highest = code.bit_length - 1
        paths_of(code ^ (1 << highest)) << @paths[highest]
      end

      def lenders_to(code)
        paths = paths_of(code)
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
