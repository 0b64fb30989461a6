# frozen_string_literal: true

require 'json'

# A line of queries.txt, and its answer.
Puppet::Functions.create_function(:ask) do
  def ask(line)
    JSON.generate([line, call_function('puppetdb_query', line.start_with?('[') ? JSON.parse(line) : line)])
  end
end
