# frozen_string_literal: true

# Compiles catalogs with the installed Puppet. The one argument is a scratch folder.
# Each request and each answer is a line of JSON; a catalog follows its answer as a second line.
require 'fileutils'
require 'json'

module BunrakuPuppet
  # The pipes to bunraku, moved away from the streams that modules and their subprocesses may use.
  class Channel
    def initialize(scratch)
      @answers = $stdout.dup.binmode
      input = $stdin.dup
      $stdin.reopen(File::NULL)
      $stdout.reopen($stderr)
      @requests = Queue.new
      Thread.new { listen(input, scratch) }
    end

    def request
      JSON.parse(@requests.pop, allow_nan: true, max_nesting: false)
    end

    def answer(fields, catalog = nil)
      @answers.puts(JSON.generate(fields), *catalog)
      @answers.flush
    end

    private

    # The pipe closes when bunraku ends, however it ends, and even in the middle of a compile.
    def listen(input, scratch)
      input.each_line { |line| @requests << line }
      FileUtils.rm_rf(scratch)
      exit!(1)
    end
  end

  # Answers in Facter's place with the facts of the node being compiled, so that nothing probes this host.
  module NodeFacter
    Fact = Struct.new(:name, :value)
    # Providers read these as they load, and fail on nil. A catalog does not depend on them.
    PLACEHOLDERS = %w[
      kernel kernelversion operatingsystem operatingsystemrelease operatingsystemmajrelease osfamily
      os.name os.family os.release.full os.release.major
    ].to_h { |name| [name, 'unknown'] }.freeze

    class << self
      attr_accessor :facts
    end
    self.facts = {}

    def value(name)
      found = name.to_s.split('.').reduce(to_hash) { |facts, key| facts[key] if facts.is_a?(Hash) }
      found.nil? ? PLACEHOLDERS[name.to_s] : found
    end

    def fact(name)
      Fact.new(name, value(name)) unless value(name).nil?
    end
    alias [] fact

    def to_hash
      NodeFacter.facts
    end
  end

  # Notes each text that is made Sensitive, so that a report can mask it where a manifest has unwrapped it.
  module Secrets
    def self.seen
      @seen ||= []
    end

    def self.note(value)
      case value
      when String then seen << value
      when Array then value.each { |item| note(item) }
      when Hash then note(value.values)
      end
    end

    def initialize(value)
      Secrets.note(value)
      super
    end
  end

  # Makes a server's path to the environment, such as /etc/puppetlabs/code/environments/%{environment}/data, mean the
  # code being compiled.
  module ServerPaths
    ENVIRONMENT = %r{\A/.*?environments/%\{\s*(::)?(server_facts\.)?environment\s*\}(?=/|\z)}.freeze

    class << self
      attr_accessor :root

      def move(setting, name = nil)
        case setting
        when Hash then setting.to_h { |key, value| [key, move(value, key)] }
        when Array then setting.map { |item| move(item) }
        when String then name.to_s == 'datadir' ? setting.sub(ENVIRONMENT) { root } : setting
        else setting
        end
      end
    end

    def initialize(config_root, config_path, loaded_config, owner)
      super(config_root, config_path, ServerPaths.move(loaded_config), owner)
    end
  end

  # Puppet never reads a manifest twice, not even one whose definitions it refused, so that only the first node to
  # need it would fail. This makes the next node start afresh, as after a fault in the main manifest.
  module RefusedDefinitions
    def import_ast(*)
      super
    rescue StandardError
      self.parse_failed = true
      environment.loaders = nil
      raise
    end
  end

  # Puppet makes the folder above its confdir as it starts. That is a path of the server, which this host may lack and
  # the worker may not write.
  module NoServerFolders
    private

    def create_ancestors(_folder); end
  end

  # One environment, whose parsed code stays loaded from node to node as on a Puppet Server.
  class Compiler
    STRICTNESS = {
      'Puppet7' => %w[--strict=warning --no-strict_variables],
      'Puppet8' => %w[--strict=error --strict_variables]
    }.freeze

    attr_reader :log

    def initialize(setup, scratch)
      @setup = setup
      @scratch = scratch
      @log = []
      Puppet.initialize_settings(settings, false)
      Puppet::Util::Log.newdestination(Puppet::Test::LogCollector.new(@log))
      load_environment
    end

    def compile(request)
      forget_last_node
      NodeFacter.facts = request['facts']
      Puppet::Parser::Compiler.compile(node(request))
    end

    private

    def settings
      {
        confdir: @setup['confdir'], environment: @setup['environment'], certname: 'puppet', srv_domain: '',
        hiera_config: @setup['hiera_config'] || "#{@scratch}/no-hiera.yaml",
        vardir: "#{@scratch}/var", codedir: "#{@scratch}/code", basemodulepath: '',
        vendormoduledir: @setup['vendormoduledir'] || '',
        environment_timeout: 'unlimited', default_file_terminus: 'file_server'
      }.flat_map { |name, value| ["--#{name}", value] } + STRICTNESS.fetch(@setup['defaults']) +
        [@setup['storeconfigs'] ? '--storeconfigs' : '--no-storeconfigs']
    end

    def load_environment
      name = @setup['environment'].to_sym
      @environment = Puppet::Node::Environment.create(name, @setup['modulepath'], @setup['manifest'])
      environments = Puppet::Environments::StaticDirectory.new(name, environment_folder, @environment)
      Puppet.push_context({ environments: environments, current_environment: @environment, rich_data: true })
      @environment.each_plugin_directory { |folder| $LOAD_PATH << folder }
    end

    # A hiera.yaml that serves as the global layer is hidden from the environment's layer.
    def environment_folder
      root = @setup['root']
      return root unless File.identical?(@setup['hiera_config'].to_s, File.join(root, 'hiera.yaml'))

      FileUtils.mkdir("#{@scratch}/environment").first.tap do |folder|
        (Dir.children(root) - ['hiera.yaml']).each { |name| File.symlink("#{root}/#{name}", "#{folder}/#{name}") }
      end
    end

    # Puppet gives some warnings only once in a process; each node's log should have them.
    def forget_last_node
      @log.clear
      Secrets.seen.clear
      Puppet.clear_deprecation_warnings
      Puppet::Util::Warnings.clear_warnings
    end

    def classified(text)
      Puppet::Util::Yaml.safe_load(text, [Symbol]) || {}
    end

    def node(request)
      name = request['name']
      classes, parameters = request.values_at('classes', 'parameters').map { |text| classified(text) }
      Puppet::Node.new(name, environment: @environment, classes: classes, parameters: parameters).tap do |node|
        node.fact_merge(Puppet::Node::Facts.new(name, request['facts']))
        node.add_server_facts({ 'serverversion' => Puppet.version }.merge(request['server_facts']))
        node.trusted_data = Puppet::Context::TrustedInformation.new('remote', name, request['trusted_extensions']).to_h
      end
    end
  end

  # Serves requests until bunraku ends.
  class Worker
    def initialize(scratch)
      @scratch = scratch
      @channel = Channel.new(scratch)
      @setup = @channel.request
    end

    def run
      load_puppet
      @compiler = Compiler.new(@setup, @scratch)
      @database = Database.new(@channel).tap(&:install)
      Eyaml.new(@channel, @setup['root']).install
      @channel.answer({ missing: nil })
      loop { serve(@channel.request) }
    end

    private

    def load_puppet
      require 'facter'
      Facter.singleton_class.prepend(NodeFacter)
      require 'puppet'
      Puppet::Pops::Types::PSensitiveType::Sensitive.prepend(Secrets)
      Puppet::Resource::TypeCollection.prepend(RefusedDefinitions)
      Puppet::Settings.prepend(NoServerFolders)
      ServerPaths.root = @setup['root']
      Puppet::Pops::Lookup::HieraConfig.prepend(ServerPaths)
    rescue LoadError => e
      @channel.answer({ missing: "#{RbConfig.ruby} #{e.message}" })
      exit
    end

    def serve(request)
      before = clocks
      catalog, fields = within_time_limit { outcome(request) }
      wall, cpu = clocks.zip(before).map { |now, start| ((now - start) * 1e9).round }
      times = { wall_nanoseconds: wall, cpu_nanoseconds: cpu }
      @channel.answer({ log: log, secrets: secrets, **times, **fields }, catalog)
    end

    def log
      @compiler.log.map { |entry| [entry.level, text(entry.to_s)] }
    end

    def secrets
      Secrets.seen.uniq.map { |secret| text(secret) }
    end

    def outcome(request)
      catalog = @compiler.compile(request)
      [catalog.filter(&:virtual?).render(:rich_data_json), @database.storage(catalog, @compiler.log)]
    rescue StandardError, ScriptError, SystemStackError => e
      [nil, { error: text(e.message) }]
    end

    # An exception could be rescued by a module, so the whole process ends.
    def within_time_limit
      seconds = @setup['time_limit']['secs']
      watchdog = Thread.new do
        sleep seconds
        warn "the compile took more than #{seconds} seconds"
        exit!(1)
      end
      yield
    ensure
      watchdog.kill
    end

    def clocks
      [Process.clock_gettime(Process::CLOCK_MONOTONIC), Process.times.to_a.sum]
    end

    def text(message)
      message.dup.force_encoding(Encoding::UTF_8).scrub
    end
  end
end

BunrakuPuppet::Worker.new(ARGV.shift).run
