# frozen_string_literal: true

Puppet::Parser::Functions.newfunction(:twin, type: :rvalue) { |_| 'probe' }
