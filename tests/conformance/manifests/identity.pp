# YAML writes an object that it meets twice as an alias, which shows where Puppet copies a value and where it does not.

function yaml(Any $value) {
  inline_template('<%= @value.to_yaml %>')
}

class both ($first, $second = [[2]]) {
  show([yaml([$first, $second])])
}

class twice ($given) {
  show([yaml([$given, $given])])
}

node 'ok_identity_of_a_variable' {
  $list = [[1]]
  show([yaml([$list, { 'again' => $list }, $list[0]])])
}

node 'ok_identity_of_parameters' {
  $list = [1]
  class { 'both': first => $list, second => $list }
}

node 'ok_identity_within_parameters' {
  $list = [1]
  class { 'both': first => [$list], second => { 'list' => $list } }
}

node 'ok_identity_within_one_parameter' {
  class { 'both': first => [[1]].map |$list| { [$list, $list] } }
}

node 'ok_identity_of_a_literal_parameter' { class { 'twice': given => { 'list' => [1] } } }

node 'ok_identity_of_one_lookup' {
  $tree = lookup('plain::tree')
  show([yaml([$tree, $tree['list']])])
}

node 'ok_identity_of_two_lookups' { show([yaml([lookup('plain::tree'), lookup('plain::tree.list')])]) }

node 'ok_identity_of_one_result' {
  $results = [1, 2, 3, 4].map |$_| { probe::ruby('[[1]]') }
  show([yaml([$results[3], $results[3]])])
}

node 'ok_identity_of_equal_results' { show([yaml([1, 2, 3, 4].map |$_| { probe::ruby('[[1]]') })]) }

node 'ok_identity_within_one_result' {
  $results = [1, 2, 3, 4].map |$_| { probe::linked() }
  show([yaml($results[3])])
}

node 'ok_identity_within_equal_results' { show([yaml([1, 2, 3, 4].map |$_| { probe::linked() })]) }

node 'ok_identity_within_a_result_that_changes' {
  $results = [1, 2, 3, 4].map |$_| { probe::linked() }
  probe::ruby('value << 2', $results[3]['first'])
  show([$results, probe::linked()])
}

node 'ok_identity_of_a_lookup_that_ruby_changes' {
  $before = lookup('plain::tree')
  $changed = probe::ruby('call_function("lookup", "plain::tree").tap { |tree| tree["list"] << "new" }')
  show([$before, $changed, lookup('plain::tree')])
}

node 'ok_identity_of_a_default_that_ruby_changes' {
  $own = [[1]]
  probe::ruby('call_function("lookup", "plain::absent", { "default_value" => value }).first << 2', $own)
  show([$own])
}

node 'ok_identity_of_a_string_from_the_scope' {
  $part = 'ab'
  $text = "${part}-one"
  $unused = inline_template('<% scope["text"] << "Y" %>')
  show([$text])
}

node 'ok_identity_of_a_string_that_is_read_again' {
  $part = 'ab'
  $text = "${part}-one"
  $again = inline_template('<% scope["text"] << "A"; scope["text"] << "B" %>(<%= scope["text"] %>)')
  $mixed = inline_template('<% @text << "C"; scope.to_hash["text"] << "D" %><%= @text %> <%= scope["text"] %>')
  $inner = inline_template('<% @text << "E" %>=<%= scope.call_function("inline_template", ["<" + "%= @text %" + ">"]) %>')
  show([$again, $mixed, $inner, $text])
}

node 'ok_identity_of_two_changed_strings' {
  $part = 'ab'
  $first = "${part}-one"
  $second = "${part}-two"
  show([inline_template('<% @first << "A"; @second << "B" %>'), $first, $second])
}

node 'ok_identity_of_a_match_variable' {
  $list = ['ab', 1]
  if 'abc' =~ /(ab)/ {
    show([inline_template('<% scope["1"] << "!" %><%= scope["1"] %>'), $list])
  }
}

node 'unsupported_change_to_a_setting' {
  $list = ["${settings::confdir}", 1]
  show([inline_template('<% scope["settings::confdir"] << "!" %>'), $list])
}
