# frozen_string_literal: true

Puppet::Functions.create_function(:'probe::backend') do
  def backend(key, options, context)
    case key
    when /\Aprobe::echo/ then [key, options, context.environment_name.to_s, '%{os.name}']
    when 'probe::interpolated' then context.cache(key, context.interpolate(["%{lookup('plain::text')}"]))
    when 'probe::nothing' then nil
    else context.not_found
    end
  end
end
