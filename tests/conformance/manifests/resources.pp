node 'ok_titles_nested_and_empty' {
  notify { [[a, [b]], []]: }
  notify { []: message => fail_later }
  $made = notify { c: ; d: }
  show([$made])
}

node 'error_title_empty' { notify { '': } }

node 'error_title_repeated_in_one_expression' {
  notify { a: ;
    a: }
}

node 'error_title_undef_in_array' { notify { [a, undef]: } }

node 'ok_title_with_brackets_and_newline' {
  notify { ['a[b]', "c\nd", ' e ']: before => Notify['last'] }
  notify { 'last': require => Notify['a[b]'] }
}

node 'ok_default_body_with_splat' {
  notify {
    default: * => { message => 'd', withpath => true };
    a: message => undef;
    [b, default_like]: withpath => false;
  }
}

node 'error_attribute_given_twice' {
  notify { a:
    message => 1,
    message => 2,
  }
}

node 'error_attribute_splat_of_undef' { notify { a: * => undef } }

node 'error_attribute_splat_with_number_key' { notify { a: * => { 1 => 2 } } }

node 'error_attribute_named_title' { notify { a: title => b } }

node 'ok_single_element_arrays' {
  notify { a: message => ['one'], tag => ['t'], require => [[Notify[b]]] }
  notify { b: message => [[]], before => [] }
  file { '/a': owner => [undef], content => '' }
}

node 'ok_sensitive_parameters' {
  notify { a: message => Sensitive('s') }
  notify { b: message => [Sensitive('s')] }
  shapes::thing { c: value => Sensitive({ k => 1 }) }
}

node 'ok_rich_hash_keys' {
  notify { a: message => { 1 => a, undef => b, [c] => d } }
  notify { b: message => { '__ptype' => 'x' } }
  notify { c: message => default }
}

node 'ok_namevar_equal_to_title' {
  file { '/a': path => '/a' }
  exec { 'b': command => 'b' }
  user { 'c': name => 'c' }
  notify { 'd': name => 'other' }
  shapes::thing { 'e': name => 'e' }
  shapes::thing { 'f': name => 'g' }
}

node 'ok_name_for_a_namevar' {
  file { 'a': name => '/a' }
  exec { 'b': name => '/bin/true' }
}

node 'ok_reference_by_namevar_and_alias' {
  file { 'a': path => '/a', alias => ['x', 'y'] }
  file { '/b//': }
  notify { n: require => [File['/a'], File['/b']] }
  show([defined(File['/a']), defined(File['x']), defined(File['/b']), defined(File['/b/'])])
}

node 'ok_reference_by_alias_metaparameter' {
  notify { a: alias => 'x' }
  notify { n: require => Notify['x'] }
}

node 'error_alias_clash' {
  notify { a: }
  notify { b: alias => a }
}

node 'ok_execs_may_share_a_command' {
  exec { a: command => '/bin/true' }
  exec { b: command => '/bin/true' }
}

node 'ok_packages_differ_by_provider' {
  package { a: name => x, provider => gem }
  package { b: name => x }
  package { c: name => x, provider => gem, command => '/opt/gem' }
}

node 'error_services_share_a_name' {
  service { a: name => x }
  service { b: name => x }
}

node 'ok_relationship_as_strings' {
  notify { a: }
  include shapes
  notify { b: require => ['Notify[a]', 'Class[shapes]'], before => 'notify[c]' }
  notify { c: }
}

node 'error_relationship_not_a_reference' { notify { a: require => 'plain' } }

node 'ok_relationship_with_undef' {
  notify { a: require => [undef, Notify[b]] }
  notify { b: }
}

node 'ok_relationship_to_unrealized' {
  @notify { a: }
  notify { b: require => Notify[a] }
}

node 'ok_arrows_accumulate' {
  notify { [a, b, c]: }
  notify { d: before => Notify[a] }
  Notify[d] -> Notify[a] -> Notify[b]
  Notify[d] -> Notify[b, c]
  Notify[a] <~ Notify[c] <- [Notify[b], [Notify[d]]]
}

node 'ok_arrows_through_nothing' {
  notify { [a, b]: }
  Notify[a] -> [] -> Notify[b]
  Notify[a] -> File <| |> -> Notify[b]
}

node 'error_arrow_to_class_by_string' {
  include shapes
  notify { a: } -> 'shapes'
}

node 'ok_arrow_from_include' { include(shapes) ~> notify { a: } }

node 'error_arrow_to_number' { notify { a: } -> 1 }

node 'error_arrow_to_bare_type' { notify { a: } -> File }

node 'ok_arrow_to_virtual' {
  @notify { a: }
  notify { b: } -> Notify[a]
}

node 'ok_defaults_apply_by_position' {
  notify { before: }
  Notify { message => 'default' }
  notify { after: }
  notify { unset: message => undef }
  [1].each |$x| { Notify { withpath => true } }
  notify { last: }
}

node 'ok_defaults_with_tags_and_relationships' {
  Notify { tag => [extra], require => File['/a'] }
  file { '/a': }
  notify { a: }
  notify { b: tag => own }
  File['/a'] -> Notify[a]
  Notify <| tag == extra |> { message => 'found' }
}

node 'error_defaults_with_unknown_attribute' {
  Notify { colour => red }
  notify { a: }
}

node 'error_defaults_for_unknown_type' { Nothing { a => 1 } }

node 'error_defaults_for_classes' {
  Class { stage => main }
  include shapes
}

node 'error_defaults_through_resource_type' {
  Resource['notify'] { message => 'x' }
  notify { a: }
}

node 'ok_override_before_declaration' {
  Notify[a] { message => 'early' }
  notify { a: }
}

node 'ok_override_of_a_default' {
  Notify { message => 'default' }
  notify { a: }
  Notify[a] { message => 'override' }
}

node 'error_override_appending_in_same_scope' {
  notify { a: tag => x }
  Notify[a] { tag +> y }
}

node 'error_override_of_undef' {
  notify { a: message => undef }
  Notify[a] { message => 'x' }
}

node 'error_override_of_class' {
  include shapes
  Class['shapes'] { colour => blue }
}

class override_in_grandchild::a { notify { [x, y]: message => [1], withpath => true, tag => one } }
class override_in_grandchild::b inherits override_in_grandchild::a { Notify[x, y] { message +> [[2]], tag +> two } }
class override_in_grandchild inherits override_in_grandchild::b { Notify[x] { message +> 3, withpath => undef } }
node 'ok_override_in_grandchild' { include override_in_grandchild }

class override_by_two_children::a { notify { x: message => 1 } }
class override_by_two_children::b inherits override_by_two_children::a { Notify[x] { message => 2 } }
class override_by_two_children::c inherits override_by_two_children::a { Notify[x] { message => 3 } }
node 'error_override_by_two_children' { include override_by_two_children::b, override_by_two_children::c }

node 'ok_collector_comparisons' {
  @notify { a: message => 'TEXT' }
  @notify { b: message => ['x', 'y'] }
  @notify { c: message => 1 }
  @notify { d: message => true }
  @notify { e: tag => 'Mixed::Case' }
  @notify { f: message => ['p'] }
  @notify { g: }
  Notify <| message == 'text' or message == y or message == '1' |> { withpath => true }
  Notify <| message == true or tag == 'mixed' |> { loglevel => info }
}

node 'ok_collector_negation' {
  @notify { a: message => ['x'] }
  @notify { b: tag => t }
  @notify { c: message => x }
  Notify <| message != x and tag != t |>
}

node 'ok_collector_for_unset_attribute' {
  @notify { a: }
  @notify { b: message => x }
  Notify <| message == undef |>
}

node 'ok_collector_by_name' {
  @file { a: path => '/a' }
  @user { b: }
  @notify { c: }
  File <| name == '/a' |>
  User <| name == b |>
  Notify <| title == 'C' |>
}

node 'ok_collector_overrides_in_order' {
  notify { a: message => 1, require => Notify[b] }
  notify { [b, c]: }
  Notify <| title == a |> { message => 2, require +> Notify[c] }
  Notify <| message == 2 |> { * => { message => 3, withpath => true } }
}

node 'ok_collector_overrides_a_define' {
  shapes::thing { a: value => 1 }
  @shapes::thing { b: }
  @shapes::thing { never: }
  Shapes::Thing <| title != never |> { value => 2 }
}

node 'error_collector_of_classes' { Class <| |> }

node 'error_collector_of_unknown_type' { Nothing <| |> }

node 'error_collector_with_unknown_attribute' {
  notify { a: }
  Notify <| |> { colour => red }
}

node 'ok_exported_and_collected' {
  @@notify { a: }
  @@shapes::thing { b: }
  Notify <<| |>> { message => 'collected' }
}

node 'ok_exported_and_realized' {
  @@notify { [a, b]: }
  realize(Notify[a])
  Notify <| title == b |>
}

node 'ok_realize_forms' {
  realize([Notify[a], [Notify[b]]], 'Notify[c]', Notify[real])
  @notify { [a, b, c, d]: }
  notify { real: }
}

node 'error_virtual_with_unknown_attribute' { @notify { a: colour => red } }

node 'error_virtual_define_with_bad_parameter' { @shapes::thing { a: colour => red } }

node 'ok_tags_from_titles' { notify { ['Upper', 'with space', 'a::b', 'a.b-c', '-dash', 'é', '/path', 'a:b']: } }

class tags_from_function_come_late {
  notify { early: }
  tag('A::B', [c])
  notify { late: message => [tagged(a), tagged('A::B', c), tagged(d)] }
  shapes::thing { inner: tag => [1, 'x'] }
}
node 'ok_tags_from_function_come_late' { include tags_from_function_come_late }

class declares_far_within { @notify { within: } }
class declares_a_declarer { include declares_far_within }
node 'ok_late_tag_reaches_far_within' {
  include declares_a_declarer
  tag(late)
  Notify <| tag == late |>
}

node 'ok_early_tag_reaches_far_within' {
  tag(early)
  include declares_a_declarer
  Notify <| tag == early |>
}

node 'error_tag_with_comma' { notify { a: tag => 'x, y' } }

node 'ok_tag_with_undef' { notify { a: tag => [undef, x] } }

define metaparameters_reach_into_defines { notify { $title: message => [$noop, $tag, $require], loglevel => err } }
node 'ok_metaparameters_reach_into_defines' {
  notify { first: }
  metaparameters_reach_into_defines { a: noop => true, tag => t, require => Notify[first], loglevel => info, audit => all }
}

class stages_are_inherited { include stages_are_inherited::inner contain shapes }
class stages_are_inherited::inner { notify { a: } }
node 'ok_stages_are_inherited' {
  stage { early: before => Stage[main] }
  class { stages_are_inherited: stage => early }
}

node 'error_stage_on_a_plain_resource' {
  stage { early: }
  notify { a: stage => early }
}

node 'error_stage_main_again' { stage { main: } }

node 'ok_class_names_in_any_form' {
  include '::Shapes', Class['shapes::caller'], [['shapes']]
  require Resource['class', 'shapes']
}

node 'error_class_declared_twice' {
  class { shapes: }
  class { '::shapes': }
}

node 'ok_class_with_undef_parameter' { class { shapes: colour => undef, sizes => undef, note => undef } }

class classes_in_one_expression::a { notify { a: message => defined(Class['classes_in_one_expression::b']) } }
class classes_in_one_expression::b { notify { b: } }
node 'ok_classes_in_one_expression' { class { ['classes_in_one_expression::a', 'classes_in_one_expression::b']: } }

class class_includes_its_includer { $a = 1 contain class_includes_its_includer::b notify { outer: } }
class class_includes_its_includer::b { require class_includes_its_includer notify { inner: } }
node 'ok_class_includes_its_includer' { include class_includes_its_includer }

class class_inherits_itself inherits class_inherits_itself {}
node 'error_class_inherits_itself' { include class_inherits_itself }

class class_with_missing_parent inherits nothing {}
node 'error_class_with_missing_parent' { include class_with_missing_parent }

class class_parent_with_parameters ($copy = $shapes::colour) inherits ::shapes { notify { $copy: } }
node 'ok_class_parent_with_parameters' { include class_parent_with_parameters }

class class_returns_early { notify { a: } if true { return() } notify { b: } }
node 'ok_class_returns_early' { include class_returns_early }

define parameter_refers_forward ($a = $b, $b = 1) { notify { $title: message => $a } }
node 'error_parameter_refers_forward' { parameter_refers_forward { x: } }

define parameter_defaults_see_given_ones ($a = $b, $b = 1, $c = "${title}/${name}", $d = undef) { notify { $title: } }
node 'ok_parameter_defaults_see_given_ones' { parameter_defaults_see_given_ones { x: b => 2, a => 3, name => y } }

define parameter_default_of_wrong_type (String $a = 1) {}
node 'error_parameter_default_of_wrong_type' { parameter_default_of_wrong_type { x: } }

define parameter_required_but_undef ($a) { notify { $title: message => [$a] } }
node 'ok_parameter_required_but_undef' { parameter_required_but_undef { x: a => undef } }

define parameter_named_like_a_metaparameter ($tag = 'own', $noop = true) { notify { $title: } }
node 'ok_parameter_named_like_a_metaparameter' { parameter_named_like_a_metaparameter { x: } }

node 'error_include_of_a_define' { include shapes::thing }

node 'error_include_of_undef' { include undef }

node 'error_include_of_empty_name' { include '' }

node 'error_class_used_as_define' { shapes { a: } }

define defines_expand_breadth_first ($depth) {
  notify { $title: }
  if $depth > 0 { defines_expand_breadth_first { ["${title}l", "${title}r"]: depth => $depth - 1 } }
}
node 'ok_defines_expand_breadth_first' { defines_expand_breadth_first { x: depth => 2 } }

node 'ok_reading_attributes' {
  Notify { withpath => true }
  notify { a: message => [1], require => Notify[b] }
  notify { b: }
  shapes::thing { c: }
  include shapes
  show([Notify[a][message, require], Notify[a][withpath], Notify[a][name], Shapes::Thing[c][value], Class[shapes][colour]])
}

node 'error_reading_unknown_attribute' {
  notify { a: }
  notice(Notify[a][colour])
}

node 'error_reading_undeclared_resource' { notice(Notify[a][message]) }

node 'ok_create_resources_forms' {
  create_resources('@notify', { a => {}, unused => {} })
  create_resources('Notify', { b => { message => undef }, [c, d] => {} }, { message => 'default' })
  create_resources('class', { shapes => { colour => blue } })
  create_resources('shapes::thing', { e => { before => 'Notify[b]' } })
  create_resources('@@notify', { f => {} })
  create_resources('notify', {})
  realize Notify[a]
}

node 'error_create_resources_with_undef_body' { create_resources('notify', { a => undef }) }

node 'error_create_resources_of_unknown_type' { create_resources('nothing', { a => {} }) }

node 'error_create_resources_with_unknown_attribute' { create_resources('notify', { a => { colour => red } }) }

node 'error_type_from_expressions' {
  Notify { a: }
  $kind = 'notify'
  $kind { b: }
  Resource['notify'] { c: }
  class { shapes: }
}

node 'error_type_from_a_data_type' { Integer { a: } }

node 'ok_ruby_type_title_patterns' {
  probe_pair { ['a:b', 'plain']: }
  probe_pair { 'given': left => 'x', right => 'y' }
  notify { n: require => Probe_pair['x:y'] }
}

node 'error_ruby_type_same_identity' {
  probe_pair { 'a:b': }
  probe_pair { 'other': left => a, right => b }
}

node 'ok_ruby_type_generated_attributes' { probe_plain { a: ensure => anything, first => 1, second => 2 } }

node 'error_ruby_type_without_providers' { probe_plain { a: provider => x } }

node 'ok_ruby_type_namevar_with_capitals' { probe_capitals { x: ; y: name => z; w: name => w } }

node 'ok_ruby_function_declares' {
  probe::ruby('call_function("create_resources", "notify", { "from ruby" => {} })')
  probe_statement('made')
  show([$made])
}

node 'error_module_file_with_statement' { include faulty::statement }

node 'error_module_file_with_foreign_class' { include faulty::foreign }

node 'error_module_file_without_its_class' { include faulty::empty }

node 'error_module_file_with_two_faults' { include faulty::twice }

node 'error_module_file_with_byte_order_mark' { include faulty::marked }

node 'error_module_file_with_unused_bad_regex' { include faulty::regex }

node 'version_module_file_with_duplicate_key' { include faulty::duplicate }

node 'ok_module_file_with_crlf' { include faulty::crlf }

node 'ok_module_class_found_in_parent_file' { include shapes::caller::nested }

node 'error_module_function_with_wrong_name' { faulty::function() }

node 'ok_hiera_includes_classes' { hiera_include('plain::classes') }
