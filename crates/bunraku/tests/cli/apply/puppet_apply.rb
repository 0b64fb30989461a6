# frozen_string_literal: true

# Runs `puppet apply` once for each line of input, a JSON array of a log file and arguments, and prints its status.
# Each run is a fork, so Puppet's code is loaded only once.
require 'facter'
require 'json'
require 'puppet'
require 'puppet/application/apply'
require 'puppet/configurer'
require 'puppet/util/command_line'
require 'puppet/pops'
require 'puppet/parser/compiler'

# Facter logs to standard output.
statuses = $stdout.dup
statuses.sync = true
$stdout.reopen(File::NULL, 'w')

# Puppet asks Facter while it chooses providers, which would take longer than all the rest of a run.
FACTS = Facter.to_hash
Facter.define_singleton_method(:value) { |name| FACTS.dig(*name.to_s.split('.')) }

$stdin.each_line do |line|
  log, *arguments = JSON.parse(line)
  child = fork do
    $stdout.reopen(log, 'w')
    $stdout.sync = true
    $stderr.reopen($stdout)
    Puppet::Util::CommandLine.new('puppet', ['apply', *arguments]).execute
  end
  statuses.puts Process.wait2(child).last.exitstatus
end
