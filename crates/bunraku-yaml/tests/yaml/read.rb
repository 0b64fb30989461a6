# frozen_string_literal: true

# Reads one hex-encoded text per line with Ruby's YAML or JSON, and prints a line that describes each result.
require 'json'
require 'yaml'

def hex(text)
  text.unpack1('H*')
end

def text?(string)
  string.encoding != Encoding::BINARY && string.valid_encoding?
end

def describe_scalar(value)
  case value
  when String then "#{text?(value) ? 's' : 'b'}#{hex(value)}"
  when Symbol then ":#{hex(value.to_s)}"
  when Float then value.nan? ? 'nan' : "f#{hex([value].pack('G'))}"
  else value.inspect
  end
end

def describe(value)
  case value
  when Array then "[#{value.map { |item| describe(item) }.join(',')}]"
  when Hash then "{#{value.map { |key, item| "#{describe(key)}=#{describe(item)}" }.join(',')}}"
  else describe_scalar(value)
  end
end

$stdin.readlines(chomp: true).each do |line|
  text = [line].pack('H*').force_encoding('UTF-8')
  value = ARGV[0] == 'json' ? JSON.parse(text) : YAML.safe_load(text, permitted_classes: [Symbol], aliases: true)
  puts describe(value)
rescue StandardError
  puts 'error'
end
