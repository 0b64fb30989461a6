class defaults_in_inherited_scope::base { Notify { message => 'base' } }
class defaults_in_inherited_scope inherits defaults_in_inherited_scope::base { Notify { withpath => true } notify { a: } }
node 'ok_defaults_in_inherited_scope' {
  Notify { loglevel => err, message => 'node' }
  include defaults_in_inherited_scope
}

define defaults_reach_a_later_define { notify { $title: } }
node 'ok_defaults_reach_a_later_define' {
  defaults_reach_a_later_define { a: }
  Notify { message => 'set after the instance' }
}

class defaults_of_undef { Notify { message => undef } notify { a: } Shapes::Thing { value => undef } shapes::thing { b: } }
node 'ok_defaults_of_undef' {
  Notify { message => 'outer' }
  Shapes::Thing { value => 'outer' }
  include defaults_of_undef
}

node 'ok_defaults_of_sensitive' {
  Notify { message => Sensitive('s'), * => { withpath => true } }
  notify { a: }
}

node 'error_defaults_give_the_namevar' {
  File { path => '/same' }
  file { a: }
  file { b: }
}

class defaults_and_virtual_resources { Notify { message => 'realizer' } realize Notify[a] }
node 'ok_defaults_and_virtual_resources' {
  @notify { a: }
  include defaults_and_virtual_resources
}

function defaults_in_a_function() { Notify { message => 'function' } notify { inside: } }
node 'ok_defaults_in_a_function' {
  defaults_in_a_function()
  notify { outside: }
}

function function_declares_in_a_class() { notify { inside: } contain shapes tag 'marked' }
class function_declares_in_a_class { function_declares_in_a_class() notify { after: } }
node 'ok_function_declares_in_a_class' { include function_declares_in_a_class }

function function_sees_only_top_scope() { [defined('$local'), defined('$os'), $title, getvar('module_name')] }
node 'ok_function_sees_only_top_scope' {
  $local = 1
  show(function_sees_only_top_scope())
}

class class_sees_node_scope_only_from_it { notify { a: message => [$from_node, defined('$::from_node')] } }
node 'ok_class_sees_node_scope_only_from_it' {
  $from_node = 1
  include class_sees_node_scope_only_from_it
}

class contain_twice_from_two_classes::a { contain shapes contain shapes }
class contain_twice_from_two_classes::b { contain '::shapes' }
node 'ok_contain_twice_from_two_classes' {
  include contain_twice_from_two_classes::a, contain_twice_from_two_classes::b
}

define contain_and_require_in_a_define { contain shapes require shapes::caller require shapes::caller }
node 'ok_contain_and_require_in_a_define' {
  notify { a: }
  contain_and_require_in_a_define { [x, y]: require => Notify[a] }
}

node 'ok_require_in_a_node' {
  require shapes
  notify { a: }
}

class class_with_metaparameters { notify { a: } include shapes::caller shapes::thing { b: } }
node 'ok_class_with_metaparameters' {
  notify { first: }
  class { class_with_metaparameters: tag => [x], noop => true, require => Notify[first], alias => other, schedule => daily }
}

class class_with_name_parameter { notify { a: message => [$name, $title] } }
node 'ok_class_with_name_parameter' { class { class_with_name_parameter: name => other } }

class class_declared_with_upper_case::camelCase { notify { a: message => [$name, $title] } }
node 'ok_class_declared_with_upper_case' {
  class { 'Class_declared_with_upper_case::CAMELCASE': }
  notify { b: require => Class['class_declared_with_upper_case::camelCase'] }
}

class class_parent_declared_later inherits shapes {}
node 'error_class_parent_declared_later' {
  include class_parent_declared_later
  class { shapes: }
}

class class_included_again_adds_tags::a { include shapes::caller }
class class_included_again_adds_tags::b { include shapes::caller }
node 'ok_class_included_again_adds_tags' {
  include class_included_again_adds_tags::a, class_included_again_adds_tags::b
}

class class_parameter_declares ($a = include(shapes), $b = $shapes::colour) { notify { a: message => [$a, $b] } }
node 'ok_class_parameter_declares' { include class_parameter_declares }

class class_parameter_with_match ($a = 'x' =~ /(x)/, $b = $1, $c = if 'y' =~ /(y)/ { $1 }) {}
node 'ok_class_parameter_with_match' { include class_parameter_with_match }

node 'error_class_main_and_settings' {
  include settings
  notify { a: require => [Class[main], Class[settings], Stage[main]] }
}

node 'error_class_in_missing_relationship' { notify { a: require => Class[shapes] } }

node 'error_node_as_relationship' { notify { a: before => Node[nothing] } }

node 'error_stage_by_reference' {
  stage { late: require => Stage[main] }
  class { shapes: stage => Stage[late] }
}

class stage_declared_in_a_class { stage { late: } Stage[main] -> Stage[late] class { shapes: stage => late } }
node 'ok_stage_declared_in_a_class' { include stage_declared_in_a_class }

node 'error_stage_given_to_a_define' {
  stage { late: }
  shapes::thing { a: stage => late }
}

node 'ok_stage_main_given_explicitly' { class { shapes: stage => main } }

class collector_sees_inherited_tags { @notify { a: } @shapes::thing { b: } }
node 'ok_collector_sees_inherited_tags' {
  include collector_sees_inherited_tags
  Notify <| tag == collector_sees_inherited_tags |>
  Shapes::Thing <| tag == 'shapes::thing' |>
}

node 'ok_collector_with_reference_value' {
  notify { a: }
  @notify { b: require => Notify[a] }
  @notify { c: require => [Notify[a], Notify[b]] }
  Notify <| require == Notify[a] |>
}

node 'error_collector_with_variable_and_call' {
  $wanted = 'b'
  @notify { [a, b, c]: }
  Notify <| title == $wanted or title == "${'a'}" or (title == downcase('C') and title != a) |>
}

node 'error_collector_with_bare_value' {
  @notify { a: }
  Notify <| true |>
}

node 'error_collector_with_regex' {
  @notify { a: }
  Notify <| title == /a/ |>
}

node 'ok_collector_removes_an_attribute' {
  notify { a: message => 1, tag => x }
  Notify <| |> { message => undef, tag +> [y, x] }
}

node 'ok_collector_appends_to_nothing' {
  notify { a: }
  notify { b: message => { k => 1 } }
  Notify <| |> { message +> Sensitive('s') }
}

node 'error_collector_overrides_a_namevar' {
  file { '/a': }
  File <| |> { path => '/b' }
  notify { n: require => File['/b'] }
}

define collector_overrides_too_late { Shapes::Thing <| |> { value => late } }
node 'version_collector_overrides_too_late' {
  shapes::thing { a: }
  collector_overrides_too_late { b: }
}

node 'ok_collectors_chained_with_overrides' {
  @notify { [a, b]: }
  @file { ['/c', '/d']: }
  Notify <| |> { message => 1 } ~> File <| |> -> Notify <| title == none |>
}

node 'ok_collector_chained_to_itself' {
  notify { [a, b]: }
  Notify <| |> -> Notify <| |>
}

node 'ok_override_of_virtual' {
  @notify { a: }
  Notify[a] { message => 1 }
  realize Notify[a]
}

node 'ok_override_of_a_define_instance' {
  shapes::thing { a: }
  Shapes::Thing[a] { value => 1, tag => t }
}

class override_from_another_class { Notify[a] { message => 1 } }
node 'error_override_from_another_class' {
  notify { a: }
  include override_from_another_class
}

node 'ok_override_through_a_variable' {
  notify { [a, b]: }
  $both = [Notify[a], Notify[b]]
  $both[0] { message => 1 }
  Notify[[b]] { * => { message => 2 } }
}

node 'error_override_twice_in_one_scope' {
  notify { a: }
  Notify[a] { message => 1 }
  Notify[a] { message => 2 }
}

node 'ok_override_by_alias' {
  file { a: path => '/a' }
  File['/a'] { owner => root }
}

define virtual_define_with_virtual_contents { @notify { $title: } notify { "real ${title}": } }
node 'ok_virtual_define_with_virtual_contents' {
  @virtual_define_with_virtual_contents { [a, b]: }
  realize Virtual_define_with_virtual_contents[a]
}

node 'ok_virtual_with_missing_relationship' { @notify { a: require => Notify[nothing] } }

node 'ok_virtual_is_defined' {
  @notify { a: }
  @@notify { b: }
  show([defined(Notify[a]), defined(Notify[b])])
}

node 'error_virtual_then_real' {
  @notify { a: }
  notify { a: }
}

node 'ok_realize_a_class' {
  include shapes
  realize Class[shapes]
}

node 'ok_realize_nothing' { realize([]) }

node 'error_relationship_with_wrong_case' {
  notify { a: }
  notify { b: require => Notify['A'] }
}

node 'ok_relationship_with_trailing_slash' {
  file { '/a/': }
  file { '/b': }
  notify { c: require => [File['/a'], File['/a/'], File['/b/']] }
  File['/b///'] -> Notify[c]
}

node 'error_relationship_by_exec_command' {
  exec { a: command => '/bin/true' }
  notify { b: require => Exec['/bin/true'] }
}

node 'ok_relationship_by_package_name' {
  package { a: name => real }
  notify { b: require => Package[real] }
}

node 'ok_relationship_by_service_name' {
  service { a: name => real }
  notify { b: notify => Service[real] }
  Notify[b] ~> Service[real]
}

node 'ok_relationship_by_define_name' {
  shapes::thing { a: name => real }
  notify { b: require => Shapes::Thing[real] }
}

node 'error_relationship_to_a_hash' { notify { a: require => { k => 1 } } }

node 'error_relationship_of_empty_string' { notify { a: require => '' } }

node 'error_relationship_of_false' { notify { a: require => false } }

node 'ok_arrow_extends_a_shared_array' {
  notify { [a, b]: }
  $list = [Notify[a]]
  notify { [c, d]: before => $list }
  Notify[c] -> Notify[b]
  show([$list])
}

node 'ok_arrow_after_undef' {
  notify { a: before => undef }
  notify { b: }
  Notify[a] -> Notify[b]
}

node 'error_arrow_with_undef' { notify { a: } -> undef }

node 'ok_arrow_between_conditionals' {
  notify { [a, b, c]: }
  $chain = (if true { Notify[a] }) -> (case 1 { default: { Notify[b] } }) -> [c].map |$n| { Notify[$n] }
  show([$chain])
}

node 'ok_arrow_with_reference_strings' {
  notify { [a, b]: }
  'Notify[a]' -> 'Notify[b]'
}

node 'ok_arrow_between_stages_and_classes' {
  include shapes
  stage { pre: } -> Stage[main]
  Stage[pre] -> Class[shapes]
}

node 'ok_windows_and_root_paths' { file { ['/', 'C:/', 'C:/a/', '//host/share/', 'D:\\b\\', 'relative/']: } }

node 'ok_file_path_with_trailing_slash' {
  file { a: path => '/a/' }
  file { '/a': }
}

node 'ok_titles_differ_in_case' {
  user { ['a', 'A']: }
  package { ['b', 'B']: }
}

node 'ok_other_built_in_types' {
  tidy { '/a/': age => 1 }
  tidy { b: path => '/a' }
  resources { user: purge => true }
  schedule { daily: }
  filebucket { puppet: path => false }
  group { g: gid => 1, members => [] }
}

node 'ok_component_and_whit' { whit { a: } }

node 'error_deferred_in_parameters' {
  notify { a: message => Deferred('f', [Deferred('g'), undef, { k => Sensitive(1) }]) }
  shapes::thing { b: value => Deferred('f') }
}

node 'ok_deferred_for_a_typed_parameter' { class { shapes: colour => Deferred('upcase', ['a']) } }

node 'error_iterator_in_a_parameter' { notify { a: message => [1, 2].reverse_each } }

node 'unsupported_iterator_in_a_variable' {
  $items = [1, 2].reverse_each
  show([$items.map |$x| { $x }, $items.map |$x| { $x }])
}

node 'ok_numbers_in_metaparameters' { notify { a: tag => 1.5, alias => 7, loglevel => 3 } }

node 'ok_tag_as_boolean' { notify { a: tag => true } }

node 'ok_tag_as_reference' { notify { a: tag => Class[shapes] } }

node 'error_tag_empty' { notify { a: tag => '' } }

node 'error_tag_sensitive' { notify { a: tag => Sensitive('x') } }

node 'ok_alias_twice_the_same' { notify { a: alias => [a, b, b] } }

class create_resources_in_a_class { Notify { withpath => true } create_resources(notify, { a => { tag => t } }) }
node 'ok_create_resources_in_a_class' { include create_resources_in_a_class }

node 'error_create_resources_with_title_key' { create_resources(notify, { a => { title => b } }) }

node 'ok_create_resources_with_default_title' { create_resources(notify, { default => { message => 1 }, a => {} }) }

node 'ok_create_resources_with_number_title' { create_resources(notify, { 1 => {} }) }

node 'ok_create_resources_of_stages' {
  create_resources(stage, { pre => { before => Stage[main] } })
  create_resources('class', { '::shapes' => { stage => pre } })
}

define return_in_a_define_lambda { [1, 2].each |$n| { notify { "n${n}": } return() } notify { never: } }
node 'ok_return_in_a_define_lambda' { return_in_a_define_lambda { a: } }

class next_in_a_class { notify { a: } next() notify { b: } }
node 'ok_next_in_a_class' { include next_in_a_class }

node 'error_return_in_a_node' {
  notify { a: }
  return()
}

function break_through_a_function() { break() }
node 'ok_break_through_a_function' { show([[1, 2].map |$x| { break_through_a_function() }]) }

node 'error_fail_with_several_values' { fail('a', [1, undef], { k => 2 }) }

node 'ok_functions_as_values' {
  show([
    notice('a'),
    include(shapes),
    contain(shapes),
    require(shapes),
    realize(@notify { a: }),
    tag(a),
    create_resources(notify, {}),
    tagged('node'),
    with(File['a']) |Type[Resource] $r| { $r },
    with(1) |$x, Integer *$rest = [1, 2]| { $rest },
    with(undef) |$x = 1| { $x },
    with([1, 2]) |*$x| { $x },
    [1].each |$x| { $x }.map |$y| { $y + 1 },
    new(String, 1),
    type(lest(undef) || { default }),
    strftime('%Y', 'UTC') =~ String,
  ])
}
node 'error_functions_as_values_1' { show([tagged()]) }

node 'ok_keys_that_look_alike' {
  show([
    { 1 => a }[1.0],
    { 1 => a } + { 1.0 => b },
    { 'a' => 1 } == { a => 1.0 },
    [{ 'a' => 'X' }] - [{ 'a' => 'x' }],
    { File['a'] => 1 }[File['a']],
    { /a/ => 1 }[/a/],
    { undef => 1 }[undef],
    { Integer[1] => 1 }[Integer[1, default]],
    { { a => 1, b => 2 } => 1 }[{ b => 2, a => 1 }],
    { Sensitive(1) => 1 }[Sensitive(1)],
    Hash([[0.0, a], [-0.0, b]]).size,
    9007199254740993 == 9007199254740992.0,
  ])
}

node 'error_alias_below_the_class_that_uses_it' { include faulty::early_alias }
node 'error_defined_type_below_the_class_that_names_it' { include faulty::early_define }
node 'ok_defined_type_above_the_class_that_names_it' { include shapes::ordered }
node 'ok_defined_type_with_an_alias_of_its_name' { shapes::namesake { 'a': } }
node 'error_function_whose_name_is_not_in_lower_case' { show([faulty::mixedcase()]) }
node 'error_defined_type_loaded_with_the_class_that_names_it' { circular::part { 'a': } }
node 'ok_defined_type_loaded_by_the_class_that_names_it' {
  include circular
  circular::part { 'a': }
}
