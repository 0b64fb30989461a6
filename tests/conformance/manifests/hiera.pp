node 'ok_hiera_merges' {
  show([
    lookup('merge::list', Any, 'unique'),
    lookup('merge::list', Any, 'deep'),
    lookup('merge::scalar', Any, 'unique'),
    lookup('merge::scalar', Any, 'deep'),
    lookup('merge::hash', Any, 'hash'),
    lookup('merge::hash', Any, 'deep'),
    lookup('merge::hash', Any, { strategy => deep, knockout_prefix => '--' }),
    lookup('merge::hash', Any, { strategy => deep, sort_merged_arrays => true }),
    lookup('merge::records', Any, { strategy => deep, merge_hash_arrays => true }),
    lookup('merge::hash.nested.list', Any, 'deep'),
    lookup('merge::mixed', Any, 'deep'),
    lookup('merge::null', Any, 'deep'),
    lookup('merge::null', Any, 'unique'),
    lookup('merge::null'),
    lookup('merge::hash', Any, 'unique'),
  ])
}
node 'error_hiera_merges_1' { show([lookup('merge::mixed', Any, 'hash')]) }
node 'error_hiera_merges_2' { show([lookup('merge::scalar', Any, 'hash')]) }
node 'error_hiera_merges_3' { show([lookup('merge::list', Any, 'sideways')]) }
node 'error_hiera_merges_4' { show([lookup('merge::hash', Any, { strategy => deep, unknown => 1 })]) }

node 'ok_hiera_options' {
  show([
    lookup('options::by_name'),
    lookup('options::by_pattern_1'),
    lookup('options::by_name', Any, 'first'),
    lookup('options::secret') =~ Sensitive[String],
    lookup('options::hex'),
  ])
}
node 'error_hiera_options_1' { show([lookup('options::secret', String)]) }
node 'error_hiera_options_2' { show([lookup('lookup_options')]) }
node 'error_hiera_options_3' { show([lookup('plain::text', undef, 'first')]) }

node 'ok_hiera_arguments' {
  show([
    lookup(['nope', 'plain::text']),
    lookup('nope', undef, undef, undef),
    lookup('nope', { default_value => [1], value_type => Array }),
    lookup({ name => 'nope', default_values_hash => { nope => 1 } }),
    lookup('plain::text', { override => { 'plain::text' => 'mine' } }),
    lookup('text::fact', { override => { 'facts' => { os => { family => 'mine' } } } }),
    lookup(['a', 'b']) |$names| { $names },
  ])
}
node 'error_hiera_arguments_1' { show([lookup('nope', String, first, 1)]) }
node 'error_hiera_arguments_2' { show([lookup('nope', String) |$name| { 1 }]) }
node 'error_hiera_arguments_3' { show([lookup([])]) }
node 'error_hiera_arguments_4' { show([lookup('')]) }

class lacks_a_default (
  $value = lookup('nope'),
) {}
node 'error_hiera_default_1' { include lacks_a_default }

node 'ok_hiera_dotted_keys' {
  show([
    lookup('plain::tree.list.1'),
    lookup('plain::tree."a.b"'),
    lookup('plain::tree.7'),
    lookup("plain::tree.'8'"),
    lookup('plain::tree.list.9', undef, undef, 'fallback'),
    lookup('plain::tree.null'),
    lookup('plain::tree.null.x', undef, undef, 'fallback'),
    lookup('"dotted.key"'),
  ])
}
node 'error_hiera_dotted_keys_1' { show([lookup('plain::text.x', undef, undef, 'fallback')]) }
node 'error_hiera_dotted_keys_2' { show([lookup('plain::tree.list.x')]) }
node 'error_hiera_dotted_keys_3' { show([lookup('plain::tree.')]) }

node 'ok_hiera_interpolation' {
  $local = 'from the node'
  show([
    lookup('text::fact'),
    lookup('text::local'),
    lookup('text::empty'),
    lookup('text::literal'),
    lookup('text::spaces'),
    lookup('text::structure'),
    lookup('text::alias'),
    lookup('text::alias_missing'),
    lookup('text::lookup_missing'),
    lookup('text::keys'),
    lookup('text::twice'),
    lookup('text::unclosed'),
  ])
}
node 'error_hiera_interpolation_1' { show([lookup('text::alias_with_text')]) }
node 'error_hiera_interpolation_2' { show([lookup('text::unknown_method')]) }
node 'version_hiera_interpolation_1' { show([lookup('text::missing_variable')]) }

node 'ok_hiera_yaml' {
  show([
    lookup('yaml::numbers'),
    lookup('yaml::words'),
    lookup('yaml::tagged'),
    lookup('yaml::blocks'),
    lookup('yaml::merged'),
    lookup('yaml::keys'),
    lookup('yaml::repeated'),
    lookup('json::values'),
  ])
}

node 'ok_hiera_modules' {
  show([
    lookup('shapes::colour'),
    lookup('shapes::sizes'),
    lookup('shapes::only_default'),
    lookup('stray::key', undef, undef, 'ignored'),
    lookup('probe::echo::a'),
    lookup('probe::interpolated'),
    lookup('probe::nothing'),
    lookup('probe::absent', undef, undef, 'fallback'),
    lookup('probe::from_puppet'),
    lookup('oldstyle::key'),
  ])
}
node 'error_hiera_modules_1' { show([lookup('misconfigured::key')]) }

node 'ok_hiera_old_functions' {
  show([
    hiera('plain::text'),
    hiera('nope', undef),
    hiera('nope') |$key| { $key },
    hiera_array('merge::list'),
    hiera_hash('merge::hash'),
    hiera('options::by_name'),
    hiera('shapes::colour', 'no module layer'),
  ])
}
node 'error_hiera_old_functions_1' { show([hiera('nope')]) }
