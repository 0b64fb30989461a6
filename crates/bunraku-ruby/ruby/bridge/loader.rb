# frozen_string_literal: true

module Bunraku
  # Loads modules' files, each once, and makes every later use observe what the loading did.
  module Loader
    # Puppet and its own dependencies, which are never loaded even where they are installed.
    WITHHELD = %r{\A(?:puppet|facter|hiera|semantic_puppet)(?:/|\z)}.freeze
    OFFERED = %w[
      facter semantic_puppet puppet puppet/error puppet/file_system puppet/functions puppet/parameter
      puppet/parameter/boolean puppet/parameter/path puppet/parser/files puppet/parser/functions puppet/parser/scope
      puppet/parser/templatewrapper puppet/pops puppet/property puppet/property/boolean puppet/property/ensure
      puppet/property/keyvalue puppet/property/list puppet/property/ordered_list puppet/provider puppet/resource
      puppet/resource_api puppet/type puppet/type/file puppet/type/file/group puppet/type/file/mode
      puppet/type/file/owner puppet/util puppet/util/checksums puppet/util/errors puppet/util/execution
      puppet/util/filetype puppet/util/json puppet/util/logging puppet/util/package puppet/util/platform
      puppet/util/yaml puppet/provider/parsedfile puppet/version puppet_x
    ].freeze
    RUBY_FOLDERS = $LOAD_PATH.map { |folder| "#{folder}/" }.freeze
    # The others hold libraries that were installed apart from Ruby, as gems are.
    STANDARD_FOLDERS = RUBY_FOLDERS.last(2).freeze

    @loaded = {}
    @libraries = {}
    @builtin = {}
    @loading = []

    class << self
      attr_accessor :root
      # The files that are being loaded, outermost first.
      attr_reader :loading

      def absolute(path)
        path.start_with?('/') ? path : "#{root}/#{path}"
      end

      # The block's value for the file's text, computed once. `way` tells `Requests.make_up` how to load it.
      def load_once(path, way, &block)
        value, observations = @loaded[path] || load_file(path, way, &block)
        Call.current.inherit(observations)
        value
      end

      # What the loading of a file observed.
      def observations(path)
        @loaded.dig(path, 1) || Observations.of([[:content, path]])
      end

      def run(path)
        load_once(path, 'run') do |text|
          Autoloading.withdrawn(path) { RubyVM::InstructionSequence.compile(text, path, path).eval }
        end
        true
      end

      # Where modules have this path in their `lib` folders, in the order of the module path.
      def find_all(relative)
        Bunraku.observe(:library, relative)
        @libraries[relative] ||= Call.current.ask_aside(:library, relative).map { |path| absolute(path) }
      end

      # The block is Ruby's own `require`.
      def require_feature(feature, &ruby)
        name = feature.delete_suffix('.rb')
        return require_standard(name) { false } if @builtin[feature]
        return require_path(File.expand_path(name), &ruby) if name.start_with?('/', './', '../')
        return false if OFFERED.include?(name)
        return require_standard(name) { require_builtin(feature, &ruby) } if !WITHHELD.match?(name) && builtin?(feature)

        path = find_library(name)
        path ? run(path) : require_gem(name, &ruby)
      end

      def require_builtin(feature, &ruby)
        @depth = @depth.to_i + 1
        Call.current.hidden(&ruby).tap { @builtin[feature] = true }
      ensure
        Inputs.watch_loaded_library if (@depth -= 1).zero?
      end

      # Whether Ruby's own library or a gem is being loaded, whose requires are its own business.
      def passive?
        Call.current.nil? || @depth&.positive?
      end

      def load_rubygems
        require_builtin('rubygems') { require 'rubygems' } unless @builtin['rubygems']
      end

      private

      # Later code may count on it.
      def require_standard(name)
        Bunraku.observe(:loaded, 'require', name) unless Preloaded.feature?(name)
        yield
      end

      def load_file(path, way, &block)
        @loaded[path] = [nil, Observations.new]
        @loading.push(path)
        (value, lends), observations = Call.current.once { evaluate(path, way, &block) }
        # What it requires may count on the lines before, and is loaded again with it.
        loads, others = observations.list.partition { |kind,| kind == :loaded }
        others << [:loaded, way, path] if lends || loads.any?
        @loaded[path] = [value, Observations.of(others, observations.code)]
      rescue Exception # rubocop:disable Lint/RescueException
        Bunraku.observe(:unrepeatable)
        raise
      ensure
        @loading.pop
        @loaded.delete(path) if @loaded[path].last.list.empty?
      end

      # Also tells whether other code may count on the file.
      def evaluate(path, way)
        text = File.read(path, encoding: Encoding::UTF_8)
        return [yield(text), Source.review_type(path, text)] if path.include?('/lib/puppet/type/')

        Preloaded.prepare(text)
        [yield(Patterns.hoist(text)), Source.review(path, text, way: way) || way == 'run']
      end

      def builtin?(feature)
        _, path = $LOAD_PATH.resolve_feature_path(feature)
        return path.start_with?(*STANDARD_FOLDERS) || feature.start_with?('rubygems') if path

        $LOADED_FEATURES.intersection(["#{feature}.rb", "#{feature}.so"]).any?
      rescue LoadError
        false
      end

      def require_path(stem, &ruby)
        return require_builtin(stem, &ruby) if stem.start_with?(*RUBY_FOLDERS) || in_gem?(stem)
        return run("#{stem}.rb") if File.file?("#{stem}.rb")

        Bunraku.volatile("the native library #{stem}")
        ruby.call
      end

      def in_gem?(path)
        @builtin['rubygems'] && Call.current.hidden { path.start_with?(*Gem.path) }
      end

      # Where `$LOAD_PATH` decides, so do the files that were loaded before.
      def find_library(name)
        in_modules = find_all("#{name}.rb")
        path = find_in_added_folders(name) || in_modules.first
        Bunraku.observe(:unrepeatable) if path && in_modules != [path]
        path
      end

      def find_in_added_folders(name)
        added = $LOAD_PATH.map { |folder| "#{folder}/" }.reject { |dir| RUBY_FOLDERS.include?(dir) || in_gem?(dir) }
        added.map { |folder| File.expand_path("#{name}.rb", folder) }.find { |path| File.file?(path) }
      end

      def require_gem(name, &ruby)
        Bunraku.unsupported("require '#{name}'") if WITHHELD.match?(name)

        Bunraku.observe(:unrepeatable)
        load_rubygems
        require_builtin("gem #{name}", &ruby).tap { Bunraku.volatile("the gem #{name}") }
      end
    end

    # Stands in front of Kernel's methods.
    module Requiring
      private

      def require(feature)
        Loader.passive? ? super : Loader.require_feature(File.path(feature)) { super }
      end

      def require_relative(feature)
        require(File.expand_path(feature, File.dirname(caller_locations(1, 1).first.path)))
      end

      def load(path, *)
        Loader.passive? || !File.file?(path) ? super : Loader.run(File.expand_path(path))
      end

      # Ruby would define the constant in the caller's module, which only Ruby's own method can see.
      def autoload(name, feature)
        is_nested = !Loader.passive? && caller_locations(1, 1).first.label.match?(/<(?:class|module):/)
        is_nested ? Bunraku.unsupported('Kernel.autoload inside a module') : Object.autoload(name, feature)
      end

      def gem(*)
        Loader.load_rubygems
        super
      end
    end

    # Notes the constants that modules' code leaves to `autoload`.
    module Autoloading
      PENDING = [] # rubocop:disable Style/MutableConstant

      # Ruby lets a file define what is to be autoloaded only if its own `require` has opened it.
      def self.withdrawn(path)
        due = PENDING.select { |*, feature| path.end_with?("/#{feature.delete_suffix('.rb').delete_prefix('/')}.rb") }
        PENDING.replace(PENDING - due)
        due.each { |owner, name| owner.send(:remove_const, name) if owner.constants(false).include?(name) }
        yield.tap { due.each { |owner, name| take_from_top(owner, name) } }
      end

      def self.take_from_top(owner, name)
        return if owner.const_defined?(name, false) || !Object.const_defined?(name, false)

        owner.const_set(name, Object.const_get(name))
      end

      def autoload(name, feature)
        feature = File.path(feature).then { |path| path.start_with?('/') ? File.expand_path(path) : path }
        PENDING << [self, name.to_sym, feature] unless Loader.passive? || const_defined?(name, false)
        super(name, feature)
      end
    end

    Module.prepend(Autoloading)
    Object.include(Requiring)
    callable = %i[autoload load require require_relative]
    Kernel.singleton_class.prepend(Requiring.dup.tap { |copy| copy.send(:public, *callable) })
  end
end

# RubyGems takes longer to load than all else, and most code wants only its version numbers.
module Gem
  class << self
    def const_missing(name)
      name == :Version ? require('rubygems/version') : Bunraku::Loader.load_rubygems
      const_defined?(name, false) ? const_get(name, false) : super
    end

    def method_missing(name, *arguments, &block)
      Bunraku::Loader.load_rubygems
      respond_to?(name) ? public_send(name, *arguments, &block) : super
    end

    def respond_to_missing?(*)
      false
    end
  end
end
