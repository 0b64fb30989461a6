# frozen_string_literal: true

Puppet::Functions.create_function(:unlicensed_answer) do
  def unlicensed_answer
    1
  end
end
