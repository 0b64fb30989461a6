node 'ok_ruby_dispatch' {
  show([
    probe::overloaded(1),
    probe::overloaded('a', 1, 2),
    probe::overloaded([1]),
    probe::overloaded(1) |$x| { $x + 1 },
    probe::overloaded(1) |$x, $y = 2| { $y },
    probe::undeclared(1),
    probe::undeclared(1, 2, 3),
  ])
}
node 'error_ruby_dispatch_1' { show([probe::overloaded(undef)]) }
node 'error_ruby_dispatch_2' { show([probe::overloaded(true)]) }
node 'error_ruby_dispatch_3' { show([probe::overloaded(1.5)]) }
node 'error_ruby_dispatch_4' { show([probe::overloaded('a', 'b')]) }
node 'error_ruby_dispatch_5' { show([probe::undeclared()]) }
node 'error_ruby_dispatch_6' { show([probe::misnamed()]) }

node 'ok_ruby_arguments' {
  show([
    probe::ruby('value.class.name', undef),
    probe::ruby('value.inspect', [undef, default, { a => undef }]),
    probe::ruby('[value.source, value.options]', /a\/b/),
    probe::ruby('[value.type_name, value.title]', File['a']),
    probe::ruby('value.instance?(3)', Integer[1, 5]),
    probe::ruby('value.binary_buffer.bytes', Binary('/w==')),
    probe::ruby('[value.to_i, value.to_s]', Timestamp(5)),
    probe::ruby('[value.major, value.prerelease]', SemVer('1.0.0-a')),
    probe::ruby('[value.name, value.arguments]', Deferred('f', [1])),
    probe::ruby('value.inspect', Sensitive('a')),
    probe::ruby('value.x', Shapes::Point(4)),
    probe::ruby('value', [Timespan(1), URI('a:b'), Shapes::Port, SemVerRange('1.x'), { [1] => 2 }]),
  ])
}

node 'ok_ruby_results' {
  show([
    probe::ruby(':symbol'),
    probe::ruby('[:undef, :default]'),
    probe::ruby('{ a: 1 }.keys.map(&:to_s)'),
    probe::ruby('"abc".b'),
    probe::ruby('"é".encode("ISO-8859-1")').length,
    probe::ruby('/a/i') =~ Regexp,
    'A' =~ probe::ruby('/a/i'),
    probe::ruby('Hash.new(5)')['missing'],
    String(probe::ruby('Float::INFINITY')),
    probe::ruby('Puppet::Pops::Types::PSensitiveType::Sensitive.new("a")'),
    probe::ruby('Puppet::Pops::Types::TypeParser.singleton.parse("Array[String]")'),
    probe::ruby('Puppet::Pops::Types::TypeCalculator.infer_set([1]).to_s'),
  ])
}
node 'unsupported_ruby_results_1' { show([type(probe::ruby('2**64'))]) }

node 'ok_ruby_callbacks' {
  show([
    probe::ruby('call_function("lookup", "plain::text")'),
    probe::ruby('call_function("shapes::first_even", [1, 2])'),
    probe::ruby('call_function("reduce", [1, 2, 3]) { |a, b| a * b }'),
    probe::ruby('closure_scope["facts"]["os"]["name"]'),
    probe::ruby('begin; call_function("fail", "x"); rescue Puppet::ParseError; "rescued"; end'),
    probe::ruby('begin; call_function("lookup", "nope"); rescue Puppet::DataBinding::LookupError; "rescued"; end'),
    probe::ruby('Puppet[:environment].to_s'),
    probe::ruby('Puppet::Util.absolute_path?("/a", :posix)'),
    probe::ruby('Puppet::Util::Json.dump("a" => nil)'),
    probe::ruby('require "puppet_x/probe/helper"; PuppetX::Probe::Helper.twice(2)'),
  ])
}
node 'error_ruby_callbacks_1' { show([probe::ruby('raise ArgumentError, "no"')]) }
node 'error_ruby_callbacks_2' { show([probe::ruby('require "no_such_library"')]) }
node 'error_ruby_callbacks_3' { show([probe::ruby('call_function("nothing")')]) }

node 'ok_ruby_legacy' {
  show([
    probe_legacy(undef, [undef], { a => undef }),
    probe_legacy(default, /a/, 1.0),
    probe_legacy(File['a'], Class['b'], Sensitive('c')),
    probe_statement('a'),
  ])
}
node 'error_ruby_legacy_1' { show([probe_legacy()]) }

node 'ok_ruby_legacy_twins' { show([shapes::own_twin(), probe::own_twin(), twin()]) }

node 'error_class_of_a_module_with_incomplete_metadata' { include unlicensed }
node 'error_function_of_a_module_with_incomplete_metadata' { show([unlicensed_answer()]) }
node 'ok_type_of_a_module_with_incomplete_metadata' { unlicensed_thing { 'a': } }
node 'ok_legacy_function_of_a_module_with_incomplete_metadata' { show([unlicensed_legacy()]) }
