# frozen_string_literal: true

Puppet::Functions.create_function(:'probe::other') do
  def other
    1
  end
end
