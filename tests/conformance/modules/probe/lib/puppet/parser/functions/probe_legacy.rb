# frozen_string_literal: true

Puppet::Parser::Functions.newfunction(:probe_legacy, type: :rvalue, arity: -2) do |arguments|
  arguments.map { |argument| [argument.class.name, argument.to_s] } + [:undef]
end
