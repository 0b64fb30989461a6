# frozen_string_literal: true

module BunrakuPuppet
  # Has bunraku answer collectors and puppetdb_query, so that Puppet hears what the native engine would, and never
  # contacts a PuppetDB of its own accord.
  class Database
    MISSED = 'without storeconfigs being set'

    def initialize(channel)
      @channel = channel
    end

    def install
      database = self
      Puppet::Resource.indirection.define_singleton_method(:search) do |type, options|
        database.collect(type, options[:filter], options[:host], options[:scope])
      end
      Puppet::Pops::Loader::ModuleLoaders::LibRootedFileBased.prepend(function_finder)
    end

    def ask(query)
      @channel.answer({ query: JSON.generate(query) })
      reply = @channel.request
      reply.fetch('rows') { raise Puppet::Error, reply['refusal'] }
    end

    def collect(type, filter, host, scope)
      conditions = ['and', ['=', 'type', type], ['=', 'exported', true], filter && condition(*filter)].compact
      selection = ['extract', %w[certname title parameters], conditions]
      rows = ask(['from', 'resources', selection, ['order_by', %w[certname type title]]])
      rows.reject { |row| row['certname'] == host }.map { |row| resource(type, row, scope) }
    end

    # What PuppetDB would be given beside the agent's catalog.
    def storage(catalog, log)
      return { misses_storage: log.any? { |entry| entry.to_s.include?(MISSED) } } unless Puppet[:storeconfigs]

      exports = catalog.filter { |resource| !(resource.exported? && resource.virtual?) }
      kinds = catalog.resources.uniq(&:type).select { |resource| one_name?(resource) }
      { exports: exports.render(:rich_data_json), aliasing: kinds.to_h { |kind| [kind.type, kind.send(:namevar)] } }
    end

    private

    # Without storeconfigs the function is hidden, as if PuppetDB's plugin were not installed.
    def function_finder
      function = query_function
      Module.new do
        define_method(:find) do |wanted|
          is_ours = loader_name == 'puppet_system' && wanted.type == :function && wanted.name == 'puppetdb_query'
          next super(wanted) unless is_ours

          set_entry(wanted, function.new(nil, self)) if Puppet[:storeconfigs]
        end
      end
    end

    def query_function
      database = self
      Puppet::Functions.create_loaded_function(:puppetdb_query, Puppet::Pops::Loaders.static_loader) do
        dispatch(:ask) { param 'Variant[String[1], Array[Data, 1]]', :query }
        define_method(:ask) { |query| database.ask(query) }
      end
    end

    def condition(left, operator, right)
      return [operator, condition(*left), condition(*right)] if %w[and or].include?(operator)
      return ['not', condition(left, '==', right)] if operator == '!='

      ['=', %w[tag title].include?(left) ? left : ['parameter', left], left == 'tag' ? right.downcase : right]
    end

    def resource(type, row, scope)
      given = row['parameters'].map { |name, value| Puppet::Parser::Resource::Param.new(name: name, value: value) }
      definition = Puppet::Pops::Evaluator::Runtime3ResourceSupport.find_resource_type(scope, type)
      Puppet::Parser::Resource.new(definition, row['title'], { parameters: given, scope: scope }).tap do |resource|
        resource.collector_id = row.values_at('certname', 'title')
      end
    end

    def one_name?(resource)
      definition = resource.resource_type
      resource.key_attributes.count < 2 && (!definition.respond_to?(:isomorphic?) || definition.isomorphic?)
    end
  end
end
