# frozen_string_literal: true

# Prints a line for each node: its catalog or its error, as Puppet gives it when it runs the classifier itself.
require 'json'
require 'puppet'

top, *names = ARGV
settings = {
  confdir: "#{top}/conf", vardir: "#{top}/var", codedir: top, certname: 'puppet', srv_domain: '',
  node_terminus: 'exec', external_nodes: "#{top}/repo/bin/enc"
}
Puppet.initialize_settings(settings.flat_map { |name, value| ["--#{name}", value] }, false)
Puppet.push_context(Puppet.base_context(Puppet.settings))
Puppet::Node.indirection.terminus_class = :exec

names.each do |name|
  facts = Puppet::Node::Facts.new(name, JSON.parse(File.read("facts/#{name}.json")))
  node = Puppet::Node.indirection.find(name, environment: 'production', facts: facts) or raise 'no such node'
  node.add_server_facts('servername' => 'puppet.example.org')
  node.trusted_data = Puppet::Context::TrustedInformation.new('remote', name, {}).to_h
  puts Puppet::Parser::Compiler.compile(node).render(:rich_data_json)
rescue StandardError => e
  puts e.message.lines.first
end
