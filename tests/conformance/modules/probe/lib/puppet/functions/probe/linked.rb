# frozen_string_literal: true

# Gives a value that holds one array twice.
Puppet::Functions.create_function(:'probe::linked') do
  def linked
    [1].then { |list| { 'first' => list, 'again' => list } }
  end
end
