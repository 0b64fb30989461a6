# frozen_string_literal: true

# Swallows the lambda's error, so that it does not hide the rest of the program.
Puppet::Functions.create_function(:attempt) do
  dispatch :attempt do
    block_param
  end

  def attempt
    yield
    nil
  rescue StandardError
    nil
  end
end
