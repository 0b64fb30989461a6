# frozen_string_literal: true

# Reads one hex-encoded text per line with Ruby's YAML or JSON, and prints a line that describes each result.
require 'json'
require 'yaml'

def describe(value)
  case value
  when String then "#{value.encoding == Encoding::BINARY || !value.valid_encoding? ? 'b' : 's'}#{value.unpack1('H*')}"
  when Symbol then ":#{value.to_s.unpack1('H*')}"
  when Float then value.nan? ? 'nan' : "f#{[value].pack('G').unpack1('H*')}"
  when Array then "[#{value.map { |item| describe(item) }.join(',')}]"
  when Hash then "{#{value.map { |key, item| "#{describe(key)}=#{describe(item)}" }.join(',')}}"
  else value.inspect
  end
end

$stdin.readlines(chomp: true).each do |line|
  text = [line].pack('H*').force_encoding('UTF-8')
  value = ARGV[0] == 'json' ? JSON.parse(text) : YAML.safe_load(text, permitted_classes: [Symbol], aliases: true)
  puts describe(value)
rescue StandardError
  puts 'error'
end
