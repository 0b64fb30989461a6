node 'ok_built_in_variables' {
  show([
    [$title, $name, $module_name],
    $environment,
    $server_facts.keys.sort,
    $trusted.keys,
    [$trusted['authenticated'], $trusted['extensions'], $trusted['domain']],
    [$settings::strict, $settings::strict_variables, $settings::storeconfigs, $settings::environment],
    [$settings::name, $settings::title],
    $facts['name'],
    $facts.keys,
    $::load,
    $caller_module_name,
  ])
}
node 'version_built_in_variables_1' { show([$clientcert]) }
node 'version_built_in_variables_2' { show([$nowhere]) }
node 'version_built_in_variables_3' { show([$nowhere::at_all]) }
node 'version_built_in_variables_4' { show([$shapes::colour]) }

node 'ok_assignment_forms' {
  [$a, [$b, $c]] = [1, [2, 3]]
  [$x, $y] = { y => 1, x => 2, z => 3 }
  [$one] = 5
  $p = $q = []
  $os = 'shadows a fact'
  include shapes
  [$colour] = Class['shapes']
  show([$a, $b, $c, $x, $y, $p, $q, $os, $::os, $colour])
}

node 'ok_assignment_from_hash' {
  [$x, $y] = { y => 1, x => 2, z => 3 }
  [$a, [$b, $c]] = [1, [2, 3]]
  $os = 'shadows a fact'
  show([$a, $b, $c, $x, $y, $os, $::os])
}

node 'error_assignment_from_hash_without_key' { [$x] = { y => 1 } }

node 'error_assignment_to_title' { $title = 1 }

node 'error_assignment_to_trusted_in_lambda' { [1].each |$trusted| { notice($trusted) } }

node 'error_assignment_to_server_facts' { $server_facts = 1 }

node 'ok_match_variables_nest' {
  if 'ab' =~ /(a)(b)/ {
    if 'c' =~ /(c)/ { $inner = [$1, $2] }
    $restored = $1
    $failed = 'x' =~ /(y)/
    $after_failure = $1
    $in_lambda = [1].map |$x| { $1 }
  }
  unless 'd' !~ /(d)/ { $in_unless = $1 }
  $bare = 'e' =~ /(e)/
  $by_in = if /(f)/ in ['f'] { $1 }
  show([$inner, $restored, $after_failure, $in_lambda, $in_unless, $1, $by_in])
}

node 'ok_case_evaluates_lazily' {
  $value = case 2 {
    1: { fail('first') }
    default: { 'default' }
    2, fail('not reached'): { 'second' }
  }
  show([$value, case 1 { 2: { 1 } }, case [1] { [1]: {} }])
}

class variables_of_classes::base { $inherited = 1 $hidden = 'base' }
class variables_of_classes inherits variables_of_classes::base { $hidden = 'child' $early = defined('$late') $late = 1 }
node 'ok_variables_of_classes' {
  include variables_of_classes
  show([
    $variables_of_classes::inherited,
    $variables_of_classes::hidden,
    $variables_of_classes::early,
    $variables_of_classes::name,
    getvar('variables_of_classes::os'),
  ])
}

node 'ok_module_names' {
  include shapes::caller
  shapes::thing { 'from the node': }
}

node 'ok_heredoc_forms' {
  $who = 'x'
  $tabs = @("END"/tL$)
      a\t$who \$who \
        joined\n
    less indented
      |- END
  $json = @("END":json)
    {"a": "${who}"}
    | END
  show([$tabs, $json])
}

node 'error_heredoc_with_invalid_json' {
  $who = '"'
  $json = @("END":json)
    {"a": "${who}"}
    | END
}
