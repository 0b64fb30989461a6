node 'ok_integer_arithmetic' {
  show([
    -7 / 2,
    7 / -2,
    -7 % 3,
    7 % -3,
    1 << 62,
    1 << -1,
    -8 >> 1,
    8 >> -2,
    1 >> 64,
    -9223372036854775807 - 1,
  ])
}
node 'error_integer_arithmetic_1' { show([1 << 63]) }
node 'error_integer_arithmetic_2' { show([-9223372036854775807 - 2]) }
node 'error_integer_arithmetic_3' { show([4611686018427387904 * 2]) }
node 'error_integer_arithmetic_4' { show([5 % 0]) }
node 'error_integer_arithmetic_5' { show([5.5 % 2]) }
node 'error_integer_arithmetic_6' { show([1.0 << 1]) }

node 'ok_float_arithmetic' {
  show([
    0.1 + 0.2,
    1e15 * 10,
    1e16,
    1.0e-4,
    1.0e-5,
    -0.0,
    10 / 4.0,
    2 * 1.5,
  ])
}
node 'error_float_arithmetic_1' { show([1.0 / 0]) }
node 'error_float_arithmetic_2' { show([0.0 / 0]) }
node 'error_float_arithmetic_3' { show([1e308 * 10]) }

node 'error_strings_as_numbers_1' { show(['1_000' + 1]) }
node 'error_strings_as_numbers_2' { show(['08' + 1]) }
node 'error_strings_as_numbers_3' { show(['' + 1]) }
node 'error_strings_as_numbers_4' { show([true + 1]) }
node 'error_strings_as_numbers_5' { show([undef + 1]) }
node 'version_strings_as_numbers_1' { show(['0x10' + 1]) }
node 'version_strings_as_numbers_2' { show(['010' + 1]) }
node 'version_strings_as_numbers_3' { show(['1e2' * 2]) }
node 'version_strings_as_numbers_4' { show([' 5 ' + 1]) }
node 'version_strings_as_numbers_5' { show(['- 5' + 1]) }
node 'version_strings_as_numbers_6' { show([-'3']) }

node 'ok_array_operators' {
  show([
    [1, 2] + { a => 1 },
    [1] + [[2]],
    [1] + undef,
    [1] << [2],
    [1, 'a', 'A'] - 'a',
    [1, 1.0, 2] - 1,
    [[a, 1], 2] - { a => 1 },
    [1, undef] - undef,
    [[1], 1] - [[1]],
  ])
}
node 'error_array_operators_1' { show([[1] * 2]) }

node 'ok_hash_operators' {
  show([
    { a => 1 } + [b, 2],
    { a => 1 } + [[b, 2], [a, 3]],
    { a => 1, b => 2 } - [a],
    { a => 1, b => 2 } - { a => 9 },
    { a => 1, 'A' => 2 } - 'a',
    { b => 1, a => 2 } + { b => 3 },
    { a => 1 } + [],
  ])
}
node 'error_hash_operators_1' { show([{ a => 1 } + [b]]) }
node 'error_hash_operators_2' { show([{ a => 1 } + 'b']) }
node 'error_hash_operators_3' { show([{ a => 1 } << 1]) }

node 'ok_equality' {
  show([
    'É' == 'é',
    ['A'] == ['a'],
    { a => 'X' } == { a => 'x' },
    { 'A' => 1 } == { 'a' => 1 },
    { a => 1, b => 2 } == { b => 2, a => 1 },
    1 == 1.0,
    [1] == [1.0],
    '1' == 1,
    '' == undef,
    /a/ == /a/,
    default == default,
    Integer[1, 2] == Integer[1, 2],
    Variant[String, Integer] == Variant[Integer, String],
    Optional[String] == Variant[String, Undef],
    File['a'] == File['A'],
    Sensitive('a') == Sensitive('a'),
    Timespan(1) == 1,
    Binary('YQ==') == 'a',
  ])
}

node 'ok_ordering' {
  show([
    'a' < 'B',
    '_' < 'A',
    '10' < '9',
    1 <= 1.0,
    Integer < Numeric,
    Integer <= Integer,
    Enum[a] < String,
    String > Pattern[/a/],
    Timespan(2) > 1,
    SemVer('1.0.0-rc1') < SemVer('1.0.0'),
  ])
}
node 'error_ordering_1' { show([[1] < [2]]) }
node 'error_ordering_2' { show([undef < 1]) }
node 'error_ordering_3' { show([true < false]) }

node 'ok_membership' {
  show([
    'A' in 'cat',
    '' in '',
    /^a/ in ['b', 'ab', 1],
    /a/ in { 'a' => 1 },
    String in [1, 'a'],
    Integer in 'a',
    1 in '1',
    1.0 in [1],
    undef in [undef],
    ['A'] in [['a']],
    'A' in { 'a' => 1 },
    'a' in undef,
    SemVer('1.2.0') in SemVerRange('1.x'),
    97 in Binary('YQ=='),
  ])
}

node 'ok_matching' {
  show([
    'abc' =~ 'B',
    'a.c' =~ '\.',
    "a\nb" =~ /^b$/,
    "a\nb" =~ /a.b/,
    "a\nb" =~ /(?m)a.b/,
    "a\n" =~ /a\Z/,
    'é' =~ /\w/,
    'é' =~ /[[:alpha:]]/,
    'É' =~ /(?i)é/,
    'ab' =~ /\Aa\hz?/,
    'a b' =~ /(?x) a \s b/,
    'aa' =~ /(?<l>a)\k<l>/,
    'aaa' =~ /\Aa{,3}\z/,
    '1.2.3' =~ SemVerRange('>=1.0.0'),
    1 !~ String,
  ])
}
node 'error_matching_1' { show(['a' =~ '(']) }
node 'error_matching_2' { show([undef =~ /a/]) }
node 'error_matching_3' { show(['a' =~ 1]) }

node 'ok_indexing_strings' {
  show([
    'héllo'[1],
    'hello'[-1],
    'hello'[5],
    'hello'[9],
    'hello'[-9],
    'hello'[-9, 6],
    'hello'[1, -2],
    'hello'[3, -4],
    'hello'[0, 0],
    'hello'['1'],
  ])
}
node 'error_indexing_strings_1' { show(['hello'[1.0]]) }
node 'error_indexing_strings_2' { show(['hello'[1, 2, 3]]) }

node 'ok_indexing_collections' {
  show([
    [1, 2, 3][3],
    [1, 2, 3][-4],
    [1, 2, 3][3, 1],
    [1, 2, 3][-5, 3],
    [1, 2, 3][1, -1],
    [1, 2, 3][[1]],
    [1, 2, 3][*[0, 2]],
    { a => 1, b => undef }[a, b, c],
    { [1] => 2 }[[1]],
    { 1 => a }[1.0],
    { a => false }[a, a],
  ])
}
node 'error_indexing_collections_1' { show([[1]['a']]) }
node 'error_indexing_collections_2' { show([5[0]]) }
node 'error_indexing_collections_3' { show([true[0]]) }

node 'ok_selectors' {
  show([
    [1, 'a'] ? { [Integer, /a/] => 'deep', default => 'no' },
    [1, 2] ? { [1, default] => 'wild', default => 'no' },
    { a => 1, b => 2 } ? { { a => Integer } => 'subset', default => 'no' },
    'b' ? { *[a, b] => 'splat', default => 'no' },
    'x' ? { default => 'first', 'X' => 'later' },
    '' ? { undef => 'undef', default => 'no' },
    1 ? { /1/ => 'regex', default => 'no' },
    'ab' ? { /(a)(x)?/ => [$0, $1, $2, $3] },
    Integer ? { Integer => 'instance', Type => 'type' },
    default ? { default => 'same' },
    SemVer('1.0.0') ? { SemVerRange('1.x') => 'in', default => 'out' },
  ])
}

node 'ok_splats' {
  show([
    [*[1, [2]], *undef, *'a'],
    [*{ a => 1 }],
    [*Integer[1, 3]],
    [*[1, 2].reverse_each],
    max(*[1, 5], *[3]),
    [*(*[1])],
  ])
}

node 'ok_interpolated_values' {
  show([
    "${[1, 'a', undef, [default], { k => 'v' }]}",
    "${{ 1 => undef, [a] => /x\/y/ }}",
    "${/a.b/} ${(1e20)} ${(1.0)} ${-0x10}",
    "${File['/a']} ${Class['a::b']} ${Resource['file']} ${Class}",
    "${Sensitive('x')} ${[Sensitive(1)]}",
    "${Timespan(90061.5)} ${Timestamp(0)}",
    "${Binary('YQ==')} ${SemVer('1.2.3+b')} ${URI('http://a/b')}",
    "${Deferred('f', [1])}",
    "${Error('bad', 'a/b')}",
    "${if true { 1 }}${if false { 1 }}",
    "${facts['os']['family'].downcase}$facts[os]".length,
  ])
}

node 'ok_subtracting_times_from_arrays' {
  show([[1, 1.0, 2] - Timespan(1), [Timestamp(1), Timespan(1), Timespan(2)] - [1], [[1]] - [[Timestamp(1)]]])
}
