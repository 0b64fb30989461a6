# frozen_string_literal: true

# Answers one JSON request on stdin with what the installed Puppet's agent makes of it. Applies nothing.
require 'json'
require 'puppet'
require 'tmpdir'

def concat?(resource)
  resource.type == :concat_file
end

def compile(code)
  Puppet[:code] = code
  environment = Puppet::Node::Environment.create(:production, Puppet.lookup(:current_environment).modulepath)
  node = Puppet::Node.new('node', environment: environment)
  node.fact_merge(Puppet::Node::Facts.new('node', 'kernel' => 'Linux', 'clientversion' => Puppet.version))
  JSON.parse(Puppet::Parser::Compiler.compile(node).filter(&:virtual?).render(:rich_data_json))
end

# The agent's graph for one catalog. A concat file and the File that it generates count as one resource.
class View
  def initialize(data)
    @catalog = Puppet::Resource::Catalog.from_data_hash(data).to_ral
    @catalog.finalize
    @catalog.host_config = false
    @prioritizer = Puppet::Graph::SequentialPrioritizer.new
    @generator = Puppet::Transaction::AdditionalResourceGenerator.new(@catalog, nil, @prioritizer)
    @generated = @catalog.resources.select { |resource| concat?(resource) }.to_h { |concat| generate(concat) }
    @graph = @generator.relationship_graph = @catalog.relationship_graph(@prioritizer)
  end

  def to_h
    cycles = @graph.find_cycles_in_graph.size
    refreshable = @catalog.resources.select { |resource| resource.respond_to?(:refresh) }.map(&:ref)
    { links: links, cycles: cycles, refreshable: refreshable, order: cycles.zero? ? order : [], contents: contents }
  end

  private

  def generate(concat)
    declared = @catalog.resource(:file, concat[:path])
    @generator.generate_additional_resources(concat)
    [declared ? Object.new : @catalog.resource(:file, concat[:path]), concat]
  end

  def name(vertex)
    vertex.type == :whit ? vertex.name : @generated.fetch(vertex, vertex).ref
  end

  def links
    edges = @graph.edges.reject { |edge| @generated[edge.target].equal?(edge.source) }
    edges.map { |edge| "#{name(edge.source)} #{edge.match?(:changed) ? '~>' : '->'} #{name(edge.target)}" }.uniq
  end

  def order
    @graph.vertices.each { |vertex| vertex.define_singleton_method(:suitable?) { true } }
    expand = ->(vertex) { @graph.clear_blockers if concat?(vertex) && @generator.eval_generate(vertex) }
    visited = []
    @graph.traverse(pre_process: expand) { |vertex| visited << vertex }
    visited -= @generated.filter_map { |file, concat| concat if file.is_a?(Puppet::Type) }
    visited.reject { |vertex| vertex.type == :whit }.map { |vertex| name(vertex) }
  end

  def contents
    @generated.values.reject { |concat| concat.fragments.any? { |fragment| fragment[:source] } }
              .to_h { |concat| [concat.ref, concat.should_content] }
  end
end

def view(catalog)
  View.new(catalog).to_h.merge(catalog: catalog)
rescue StandardError => e
  { error: e.message }
end

def accepts?(resource)
  Puppet::Resource::Catalog.from_data_hash('name' => 'node', 'resources' => [resource]).to_ral.finalize
  true
rescue StandardError
  false
end

def own_providers(type)
  of_modules = ARGV.flat_map { |modules| Dir.glob("#{modules}/*/lib/puppet/provider/#{type.name}/*.rb") }
  type.providers.sort - of_modules.map { |path| File.basename(path, '.rb').to_sym }
end

def schema(name)
  type = Puppet::Type.type(name)
  { attributes: (type.validproperties + type.parameters).sort, namevars: type.key_attributes,
    isomorphic: type.isomorphic?, has_providers: type.providers.any?, refreshable: type.method_defined?(:refresh),
    providers: own_providers(type) - [:xbps] }
end

def answer(request)
  catalogs = request.fetch('manifests', []).map { |code| compile(code) } + request.fetch('catalogs', [])
  { views: catalogs.map { |catalog| view(catalog) },
    accepted: request.fetch('resources', []).map { |resource| accepts?(resource) },
    schemas: request.fetch('types', []).map { |name| schema(name) } }
end

Encoding.default_external = Encoding::UTF_8
Dir.mktmpdir do |scratch|
  Puppet.initialize_settings(%w[confdir vardir codedir].map { |setting| "--#{setting}=#{scratch}" })
  environment = Puppet::Node::Environment.create(:production, ARGV)
  environment.each_plugin_directory { |folder| $LOAD_PATH << folder }
  Puppet.push_context(current_environment: environment, loaders: Puppet::Pops::Loaders.new(environment),
                      rich_data: true)
  puts JSON.generate(answer(JSON.parse($stdin.read)))
end
