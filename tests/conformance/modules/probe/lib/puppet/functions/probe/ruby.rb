# frozen_string_literal: true

# Runs a line of Ruby as the body of a function, with the second argument as `value`.
Puppet::Functions.create_function(:'probe::ruby') do
  def ruby(code, value = nil)
    binding.tap { |variables| variables.local_variable_set(:value, value) }.eval(code)
  end
end
