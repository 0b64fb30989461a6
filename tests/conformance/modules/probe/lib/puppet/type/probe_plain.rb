# frozen_string_literal: true

Puppet::Type.newtype(:probe_plain) do
  ensurable
  newparam(:name)
  %i[first second].each { |name| newproperty(name) { validate { raise 'only the agent validates' } } }
end
