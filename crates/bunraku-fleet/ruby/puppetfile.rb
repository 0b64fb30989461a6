# frozen_string_literal: true

# Prints as JSON what the Puppetfile at the one argument declares. A Puppetfile is Ruby, and may compute its entries.
require 'json'

# The declarations that r10k and g10k know.
class Puppetfile
  # g10k sets its options with `forge.baseUrl` and `forge.cacheTtl`.
  class ForgeOptions
    attr_reader :url

    %i[baseUrl baseURL].each { |name| define_method(name) { |url| @url = url } }
    %i[cacheTtl cacheTTL].each { |name| define_method(name) { |_time| nil } }
  end

  def initialize
    @entries = []
    @moduledir = 'modules'
    @forge_options = ForgeOptions.new
  end

  def mod(title, options = nil, more = {})
    options = { version: options, type: 'forge', **more } unless options.is_a?(Hash)
    texts = options.compact.transform_values { |value| value.is_a?(Symbol) ? value.inspect : value.to_s }
    @entries << { title: title.to_s, moduledir: @moduledir, options: texts }
  end

  def moduledir(path)
    @moduledir = path.to_s
  end

  def forge(url = nil)
    @forge = url.to_s if url
    @forge_options
  end

  def declarations
    { entries: @entries, moduledir: @moduledir, forge: { for_r10k: @forge, for_g10k: @forge_options.url } }
  end

  def inspect
    'the Puppetfile'
  end
end

path = ARGV.shift
answer = $stdout.dup
$stdout.reopen($stderr)
puppetfile = Puppetfile.new
begin
  # g10k accepts one option whose name is not a Ruby symbol.
  code = File.read(path, encoding: 'BOM|UTF-8').scrub.gsub(':ignore-unreachable', ':ignore_unreachable')
  puppetfile.instance_eval(code, path)
rescue StandardError, ScriptError => e
  line = e.backtrace_locations&.find { |place| place.path == path }&.lineno
  abort [("line #{line}" if line), e.message.gsub("#{path}:", 'line ')].compact.join(': ')
end
answer.puts(JSON.generate(puppetfile.declarations))
