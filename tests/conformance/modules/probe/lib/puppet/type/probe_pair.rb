# frozen_string_literal: true

Puppet::Type.newtype(:probe_pair) do
  newparam(:left, namevar: true)
  newparam(:right) { isnamevar }

  def self.title_patterns
    [[/\A(.*):(.*)\z/, [[:left], [:right]]], [/(.*)/, [[:left]]]]
  end
end
