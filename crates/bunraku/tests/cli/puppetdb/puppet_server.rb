# frozen_string_literal: true

# Usage: puppet_server.rb CODE SERVER_FOLDER HTTPS_PORT OUT
# Does what a Puppet Server with PuppetDB's own plugin does: for each node of CODE, stores its facts, compiles its
# catalog and stores that, round after round. Writes each agent's last catalog, or its error, into OUT.
require 'fileutils'
require 'json'
require 'openssl'
require 'puppet'

CODE, SERVER, PORT, OUT = ARGV
ROUNDS = 3

def start_puppet
  FileUtils.mkdir_p(["#{OUT}/conf", "#{OUT}/environments"])
  File.symlink(CODE, "#{OUT}/environments/production")
  File.write("#{OUT}/conf/puppetdb.conf", "[main]\nserver_urls = https://localhost:#{PORT}\nserver_url_timeout = 600\n")
  Puppet.initialize_settings(%W[--confdir #{OUT}/conf --vardir #{OUT}/var --environmentpath #{OUT}/environments
                                --basemodulepath= --vendormoduledir= --certname client --storeconfigs
                                --environment_timeout unlimited])
  Puppet.push_context({ ssl_context: credentials, rich_data: true })
  require 'puppet/util/puppetdb'
end

def credentials
  ca, own = %w[ca client].map { |name| OpenSSL::X509::Certificate.new(File.read("#{SERVER}/#{name}.pem")) }
  key = OpenSSL::PKey.read(File.read("#{SERVER}/client.key"))
  provider = Puppet::SSL::SSLProvider.new
  provider.create_context(cacerts: [ca], crls: [], private_key: key, client_cert: own, revocation: false)
end

# PuppetDB queues commands.
def await(query, rows = 1)
  6000.times { Puppet::Util::Puppetdb.query_puppetdb(query).size == rows ? return : sleep(0.05) }
  abort "PuppetDB never gave #{rows} for #{query}"
end

def store(indirection, instance, environment)
  request = indirection.request(:save, instance.name, instance, environment: environment)
  indirection.terminus(:puppetdb).save(request)
end

def submit_facts(path, environment)
  name = File.basename(path, '.json')
  facts = Puppet::Node::Facts.new(name, JSON.parse(File.read(path)))
  trusted = Puppet::Context::TrustedInformation.new('remote', name, {})
  Puppet.override(trusted_information: trusted) { store(Puppet::Node::Facts.indirection, facts, environment) }
  await("inventory[certname] { certname = '#{name}' }")
  [facts, trusted]
end

def serve(facts, trusted, environment)
  node = Puppet::Node.new(facts.name, environment: environment)
  node.fact_merge(facts.dup.tap { |copy| copy.values = facts.values.dup })
  node.trusted_data = trusted.to_h
  catalog = Puppet::Parser::Compiler.compile(node)
  store(Puppet::Resource::Catalog.indirection, catalog, environment)
  await("catalogs[certname] { catalog_uuid = '#{catalog.catalog_uuid}' }")
  File.write("#{OUT}/#{node.name}.json", catalog.filter(&:virtual?).render(:rich_data_json))
rescue Puppet::Error => e
  File.write("#{OUT}/#{facts.name}.error", e.message)
end

def deactivate(name)
  now = Time.now.utc
  payload = { certname: name, producer_timestamp: Puppet::Util::Puppetdb.to_wire_time(now) }
  Puppet::Util::Puppetdb::Command.new('deactivate node', 3, name, now, payload).submit
  await("nodes[certname] { certname = '#{name}' }", 0)
end

start_puppet
environment = Puppet.lookup(:environments).get!('production')
Puppet.push_context({ current_environment: environment })
serve(*submit_facts("#{CODE}/retired.example.org.json", environment), environment)
deactivate('retired.example.org')
nodes = Dir["#{CODE}/facts/*.json"].sort.map { |path| submit_facts(path, environment) }
ROUNDS.times { nodes.each { |node| serve(*node, environment) } }
