# frozen_string_literal: true

require 'json'

module Bench
  # Two catalogs of 5,000 resources: 50 classes of 20 services, each a define with its resources.
  # In the new one, every 50th service has another port, and every 200th another name.
  class CatalogPair
    SERVICES = 1000
    PER_CLASS = 20

    def self.write(folder)
      %w[old new].map do |side|
        File.join(folder, "#{side}.json").tap { |path| File.write(path, JSON.generate(new(side == 'new').catalog)) }
      end
    end

    def initialize(is_new)
      @is_new = is_new
      @resources = []
      @edges = []
    end

    def catalog
      stage = add(nil, 'Stage', 'main')
      (0...SERVICES).each_slice(PER_CLASS) do |numbers|
        profile = add(stage, 'Class', "Profile::Group#{numbers.first}")
        numbers.each { |number| service(profile, number) }
      end
      { name: 'node.example.org', environment: 'production', resources: @resources, edges: @edges }
    end

    private

    def service(profile, number)
      name = @is_new && (number % 200).zero? ? "app#{number}_v2" : "app#{number}"
      port = @is_new && number % 50 == 1 ? 9000 : 8000
      site = add(profile, 'Site::App', name, port: port, limits: { files: 4096, memory: '2G' }, hosts: %w[a b c])
      package = add(site, 'Package', name, ensure: 'installed')
      config = add(site, 'File', "/etc/#{name}.conf", content: text(name, port), mode: '0444', require: package)
      check = add(site, 'Exec', "check #{name}", command: "/usr/bin/#{name} -t", refreshonly: true, subscribe: config)
      add(site, 'Service', name, ensure: 'running', enable: true, subscribe: check)
    end

    def text(name, port)
      "name = #{name}\nport = #{port}\n#{Array.new(25) { |line| "setting_#{line} = \"value of #{name}\"\n" }.join}"
    end

    def add(container, type, title, **parameters)
      tags = [type.downcase] + %w[class site::app site app profile::group profile role::web role node]
      @resources << { type: type, title: title, tags: tags, file: '/etc/puppet/modules/site/manifests/app.pp',
                      line: 12, exported: false, parameters: parameters }
      "#{type}[#{title}]".tap { |reference| @edges << { source: container, target: reference } if container }
    end
  end
end
