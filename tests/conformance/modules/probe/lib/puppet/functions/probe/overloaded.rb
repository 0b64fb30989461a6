# frozen_string_literal: true

Puppet::Functions.create_function(:'probe::overloaded') do
  local_types { type 'Numbers = Array[Integer]' }

  dispatch :number do
    param 'Integer', :number
    optional_block_param 'Callable[1, 1]', :block
  end

  dispatch :echo do
    param 'Variant[String, Numbers, Undef]', :first
    repeated_param 'Integer', :rest
    return_type 'Array[NotUndef]'
  end

  argument_mismatch :refuse do
    param 'Boolean', :flag
  end

  def number(number, &block)
    block ? [yield(number), block.arity, block.parameters.map { |kind, _name| kind.to_s }] : number
  end

  def echo(*arguments)
    arguments
  end

  def refuse(flag)
    "does not take #{flag}"
  end
end
