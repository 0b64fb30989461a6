# frozen_string_literal: true

require 'fileutils'
require 'json'

module Bench
  # `puppet catalog compile`, set up to see the same code and facts as bunraku.
  class ColdPuppet
    def initialize(options, fleet, scratch)
      @options = options
      @fleet = fleet
      @home = File.join(scratch, 'puppet')
      @environment = File.join(@home, 'environments', 'production')
      link_environment
    end

    def command(node)
      FileUtils.mkdir_p("#{@home}/facts")
      File.write("#{@home}/facts/#{node}.json", JSON.generate(name: node, values: @fleet.facts(node)))
      folders = %w[confdir codedir vardir logdir rundir publicdir client_datadir server_datadir]
      ['puppet', 'catalog', 'compile', node, '--render-as=json', '--facts_terminus=json', '--log_level=err',
       '--default_file_terminus=file_server', "--hiera_config=#{hiera_config}",
       *folders.map { |setting| "--#{setting}=#{@home}" }, "--environmentpath=#{@home}/environments"]
    end

    private

    def hiera_config
      File.expand_path(@options.fetch(:'hiera-config', "#{@home}/no-hiera.yaml"), @fleet.laid_out)
    end

    def link_environment
      FileUtils.mkdir_p(@environment)
      paths = Dir.children(@fleet.laid_out).map { |name| File.join(@fleet.laid_out, name) }
      own_conf = File.join(@fleet.laid_out, 'environment.conf')
      FileUtils.ln_s(paths - [own_conf, hiera_config], @environment)
      File.write(File.join(@environment, 'environment.conf'), settings(own_conf))
    end

    def settings(own_conf)
      given = @options.slice(:manifest, :modulepath)
      own = File.exist?(own_conf) ? File.readlines(own_conf).grep(/^\s*(manifest|modulepath)\s*=/) : []
      given.map { |name, value| "#{name} = #{value}\n" }.join + own.reject { |line| given[line[/\w+/].to_sym] }.join
    end
  end
end
