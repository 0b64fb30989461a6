# frozen_string_literal: true

# Prints what Puppet makes of each line's `[merge, value...]`, one value at each level of an environment.
require 'json'
require 'puppet'

invocation = Puppet::Pops::Lookup::Invocation.new(nil)
$stdin.readlines.each do |line|
  merge, *values = JSON.parse(line)
  strategy = Puppet::Pops::MergeStrategy.strategy(merge)
  result = strategy.lookup(%i[global environment module], invocation) do |layer|
    throw :no_such_key unless layer == :environment

    strategy.lookup(values, invocation) { |value| strategy.lookup([value], invocation) { value } }
  end
  puts result.inspect
rescue StandardError
  puts 'error'
end
