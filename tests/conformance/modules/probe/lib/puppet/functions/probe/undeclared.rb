# frozen_string_literal: true

Puppet::Functions.create_function(:'probe::undeclared') do
  def undeclared(first, second = 'default', *rest)
    [first, second, rest]
  end
end
