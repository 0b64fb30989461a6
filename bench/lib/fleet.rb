# frozen_string_literal: true

require 'fileutils'
require 'json'
require 'set'
require 'yaml'
require_relative 'meter'

module Bench
  # The nodes under measurement, and the folders made from them.
  class Fleet
    NODE_HEADER = %r{^\s*node\s+['"/].*?\{(?=\s|\})}m.freeze

    def initialize(options, scratch)
      @options = options
      @scratch = scratch
      @fact_files = choose(all_fact_files)
    end

    def names
      @fact_files.keys
    end

    def facts(name)
      text = File.read(@fact_files.fetch(name), encoding: 'BOM|UTF-8').sub(%r{\A--- !ruby/\S+}, '---')
      facts = text.start_with?('{') ? JSON.parse(text) : YAML.safe_load(text, permitted_classes: [Time], aliases: true)
      facts.key?('name') && facts['values'].is_a?(Hash) ? facts['values'] : facts
    end

    # Holds the fact files of the chosen nodes only.
    def facts_folder
      @facts_folder ||= folder('facts').tap { |folder| FileUtils.cp(@fact_files.values, folder) }
    end

    # A copy of the repository with the overlay on it.
    def laid_out
      @laid_out ||= folder('code').tap do |copy|
        @options.values_at(:repo, :overlay).compact.each do |layer|
          entries = (Dir.children(layer) - ['.git']).map { |name| File.join(layer, name) }
          system('cp', '--archive', '--remove-destination', '--', *entries, copy, exception: true)
        end
      end
    end

    # The facts of `count` nodes named NODE.copyN, each with an address of its own in its original's network.
    def copies(count)
      addresses = Set.new
      folder('copies').tap do |folder|
        names.cycle.first(count).each_with_index do |name, index|
          copy = "#{name}.copy#{index}"
          File.write(File.join(folder, "#{copy}.json"), renamed(facts(name), name, copy, addresses))
        end
      end
    end

    # An overlay in which each node definition also matches the copies of its nodes.
    def overlay_for_copies
      folder('copies-overlay').tap do |overlay|
        Dir.glob('**/*.pp', base: laid_out).each do |path|
          source = File.binread(File.join(laid_out, path))
          next unless source.match?(NODE_HEADER)

          FileUtils.mkdir_p(File.dirname(File.join(overlay, path)))
          File.binwrite(File.join(overlay, path), source.gsub(NODE_HEADER) { |header| widened(header) })
        end
      end
    end

    private

    def folder(name)
      FileUtils.mkdir_p(File.join(@scratch, name)).first
    end

    def all_fact_files
      folders = Array(@options[:facts] || @options.values_at(:repo, :overlay).compact.map { |root| "#{root}/facts" })
      files = folders.flat_map { |base| Dir.glob('*.{json,yaml}', base: base).map { |name| File.join(base, name) } }
      raise Failure, "found no facts in #{folders.join(' or ')}" if files.empty?

      files.to_h { |path| [File.basename(path, '.*'), path] }
    end

    def choose(files)
      names = @options.fetch(:nodes, files.keys.sort)
      count = [*@options[:sample], names.size].min
      Array.new(count) { |index| names[index * names.size / count] }
           .to_h { |name| [name, files.fetch(name) { raise Failure, "found no facts for #{name}" }] }
    end

    def widened(header)
      header.gsub('$/') { '(?:\.copy\d+)?$/' }
            .gsub(/['"]([\w.-]+)['"]/) { "/(?i)^#{Regexp.escape(Regexp.last_match(1))}\\.copy\\d+$/" }
    end

    def renamed(facts, name, copy, addresses)
      json = JSON.generate(facts).gsub(name.to_json) { copy.to_json }
      address = facts.dig('networking', 'ip') || facts['ipaddress']
      address ? json.gsub(address.to_json, free_address(address, addresses).to_json) : json
    end

    def free_address(address, taken)
      first, second, third = address.split('.').map(&:to_i)
      subnets = (0..255).to_a.rotate(third).lazy
      subnets.flat_map { |subnet| (1..254).map { |host| [first, second, subnet, host].join('.') } }
             .find { |candidate| taken.add?(candidate) }
    end
  end
end
