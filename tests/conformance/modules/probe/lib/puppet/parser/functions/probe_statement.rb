# frozen_string_literal: true

Puppet::Parser::Functions.newfunction(:probe_statement) do |arguments|
  setvar(arguments.first, lookupvar('load'))
  'not a value'
end
