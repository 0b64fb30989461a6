node 'ok_sprintf' {
  show([
    sprintf('%05.1f|%-5d|%+d|% d', 2.25, 3, 4, 5),
    sprintf('%x %o %b %#X %#o', -1, -8, -2, 255, 8),
    sprintf('%2$s %1$s', a, b),
    sprintf('%<a>5d %{b}', { a => 1, b => 'x' }),
    sprintf('%*d', -4, 1),
    sprintf('%s %s %s', [1, 'a', undef], { a => 1 }, undef),
    sprintf('%p %p', 'a"#{', 1.0),
    sprintf('%d %d %f', '0x1f', 3.9, '1.5'),
    sprintf('%c%c', 233, 'x'),
    sprintf('%.2s|%4s', 'héllo', 'é'),
    sprintf('%g %g %G', 100000.0, 1e6, 1e-10),
    sprintf('%.0f %.0f', 0.5, 1.5),
    sprintf('%s', a, b),
  ])
}
node 'error_sprintf_1' { show([sprintf('%d', 'a')]) }
node 'error_sprintf_2' { show([sprintf('%d', undef)]) }
node 'error_sprintf_3' { show([sprintf('%s %s', a)]) }
node 'error_sprintf_4' { show([sprintf('100%')]) }

node 'ok_split' {
  show([
    split('a,b,,', ','),
    split(',a', ','),
    split('abc', ''),
    split(' a  b ', ' '),
    split('a1b', /(\d)/),
    split('a.b', '.'),
    split('', ','),
    split('a|b', Regexp['\|']),
    split("a\nb", '^'),
  ])
}
node 'error_split_1' { show([split(undef, ',')]) }
node 'version_split_1' { show([split(Sensitive('a,b'), ',')]) }

node 'ok_regsubst' {
  show([
    regsubst('abc', 'b', '[\0|\&|\`|\\\\]'),
    regsubst('abc', '(?<x>b)', '\k<x>\k<x>'),
    regsubst('abc', '', '-', 'G'),
    regsubst('aAa', 'a', 'x', 'GI'),
    regsubst("a\nb", 'a.b', 'x', 'M'),
    regsubst('ab', 'a b', 'x', 'E'),
    regsubst(['a', 'b'], /a/, 'x'),
    regsubst('abc', '[ab]', { a => '1' }, 'G'),
    regsubst('abc', '(x)?b', '<\1\9>'),
    regsubst("a\nb", '^', '# ', 'G'),
    regsubst('a', 'a', '\n$1'),
  ])
}
node 'error_regsubst_1' { show([regsubst('a', /a/, 'x', 'I')]) }
node 'error_regsubst_2' { show([regsubst('a', 'a', 'x', 'Z')]) }
node 'error_regsubst_3' { show([regsubst(1, '1', 'x')]) }
node 'error_regsubst_4' { show([regsubst('a', 'a', 1)]) }

node 'ok_match' {
  show([
    match('ab', /(a)(x)?/),
    match(['a', 'b'], 'a'),
    match('b', Pattern[/a/, /(b)/]),
    match('a', Regexp[/a/]),
    match('b', [/a/, /b/]),
    match('ab', /(?<n>a)(b)/),
  ])
}
node 'error_match_1' { show([match(undef, /a/)]) }

node 'ok_letter_case' {
  show([
    upcase('straße'),
    downcase('İÀ'),
    capitalize('éCOLE x'),
    camelcase('a_b__c_D'),
    upcase({ a => [b, 1] }),
    capitalize(['a', 'b']),
    upcase(1.5),
  ])
}
node 'error_letter_case_1' { show([downcase(undef)]) }
node 'error_letter_case_2' { show([upcase(true)]) }

node 'ok_trimming' {
  show([
    strip("\t a\u0000"),
    lstrip("\u0000 a"),
    rstrip("a\u00a0"),
    chomp("a\r\n\r\n"),
    chomp("a\r"),
    chop("a\r\n"),
    chop(''),
  ])
}
node 'error_trimming_1' { show([strip([' a', [' b'], 1])]) }
node 'error_trimming_2' { show([chomp({ a => "b\n" })]) }

node 'ok_joining' {
  show([
    join([1, [2, [undef, 3]]], '-'),
    join([{ a => 'b' }, 1.0, true, default], ' '),
    join([File['a'], /x/, Integer], ' '),
    join([Sensitive('a')]),
    join([[], []], ','),
    flatten(1, [2, [[3]]], { a => [4] }),
    flatten(),
    flatten(undef),
  ])
}
node 'error_joining_1' { show([join('a', ',')]) }

node 'ok_sizes' {
  show([
    length('é😀'),
    size({ a => 1 }),
    empty(undef),
    empty(0),
    empty(Sensitive('')),
    empty(Binary('')),
  ])
}
node 'error_sizes_1' { show([empty(true)]) }
node 'error_sizes_2' { show([length(undef)]) }
node 'error_sizes_3' { show([length(1)]) }
node 'error_sizes_4' { show([keys([1])]) }

node 'ok_sorting' {
  show([
    sort(['b', 'A', 'a']),
    sort('hello'),
    sort([2, 1.5, 1]),
    sort([[2, 1], [1, 2]]),
    sort(['b', 'A', 'c']) |$a, $b| { compare($b, $a) },
    compare('a', 'B', false),
    compare(1, 1.0),
  ])
}
node 'error_sorting_1' { show([sort([1, 'a'])]) }
node 'error_sorting_2' { show([sort({ a => 1 })]) }
node 'error_sorting_3' { show([compare('a', 1)]) }

node 'ok_extremes' {
  show([
    max('10', '9'),
    max('a', 'B'),
    min(1, '0.5'),
    max([1, 2, 3]),
    max([1], [2]),
    max(1, 1.0),
    min(Timespan(2), Timespan(1)),
    max('a', 'bb') |$a, $b| { compare($b.length, $a.length) },
    max(SemVer('1.10.0'), SemVer('1.9.0')),
  ])
}
node 'error_extremes_1' { show([max([])]) }
node 'error_extremes_2' { show([max()]) }

node 'ok_unique' {
  show([
    unique([1, 1.0, '1', 'a', 'A']),
    unique('aabA'),
    unique({ a => 1, b => 1, c => 2 }),
    unique(['a', 'A']) |$x| { $x.downcase },
    unique({ a => 1, b => 3 }) |$v| { $v % 2 },
    unique([{ a => 1, b => 2 }, { b => 2, a => 1 }]),
    unique(3),
    unique(['a']) |$x| { fail('not asked') },
    unique('a') |$x| { break() },
  ])
}

node 'ok_rounding' {
  show([
    round(2.5),
    round(-2.5),
    round(0.49999999999999994),
    ceiling(-0.5),
    floor('1.5'),
    abs(-0.0),
  ])
}
node 'error_rounding_1' { show([abs('-0x10')]) }
node 'error_rounding_2' { show([round('1.5')]) }
node 'error_rounding_3' { show([abs('a')]) }
node 'unsupported_rounding_1' { show([floor(1e30)]) }

node 'ok_versioncmp' {
  show([
    versioncmp('1.10', '1.9'),
    versioncmp('1.0', '1'),
    versioncmp('1.0', '1', true),
    versioncmp('1.01', '1.1'),
    versioncmp('1-a', '1.a'),
    versioncmp('1.0rc1', '1.0RC1'),
    versioncmp('1a', '11'),
    versioncmp('', '0'),
    versioncmp('2:1', '1~1'),
  ])
}
node 'error_versioncmp_1' { show([versioncmp(1, '1')]) }

node 'ok_iterating' {
  show([
    3.map |$i, $v| { [$i, $v] },
    'ab'.map |$c| { $c },
    Integer[2, 4].map |$n| { $n },
    Enum[b, a].map |$n| { $n },
    { a => 1 }.map |$pair| { $pair },
    { a => 1 }.each |$k, $v| { $v },
    { a => 1, b => 2 }.filter |$pair| { $pair[1] > 1 },
    'abc'.filter |$i, $c| { $i != 1 },
    [1, undef, false, ''].filter |$x| { $x },
    [1].map |*$all| { $all },
    [1].map |$a, $b = 5| { [$a, $b] },
    [].reduce |$a, $b| { 1 },
    { a => 1, b => 2 }.reduce |$a, $b| { $a + $b },
    [[1, 2]].map |$a, $b| { [$a, $b] },
  ])
}
node 'error_iterating_1' { show([[1].map || { 1 }]) }
node 'error_iterating_2' { show([[1].map |$a, $b, $c| { 1 }]) }
node 'error_iterating_3' { show([[1].map |String $a| { $a }]) }
node 'error_iterating_4' { show([[1].map |$a| >> String { $a }]) }
node 'error_iterating_5' { show([Integer.each |$n| { $n }]) }
node 'error_iterating_6' { show([undef.each |$n| { $n }]) }
node 'error_iterating_7' { show([1.5.each |$n| { $n }]) }

node 'ok_slicing' {
  show([
    slice([1, 2, 3], 2),
    slice({ a => 1, b => 2, c => 3 }, 2),
    slice('abc', 2),
    [1, 2, 3].slice(2) |$a, $b| { $a },
    Array(5.step(2)),
    Array(Integer[1, 9].step(3).reverse_each),
    Array({ a => 1, b => 2 }.reverse_each),
    [1, 2].reverse_each |$x| { $x },
    [1, 2].reverse_each.map |$i, $x| { [$i, $x] },
  ])
}
node 'error_slicing_1' { show([slice([1], 0)]) }
node 'error_slicing_2' { show([[1, 2, 3].slice(3) |$a, $b| { $a }]) }
node 'error_slicing_3' { show([step([1], 0)]) }

node 'ok_searching' {
  show([
    index('héllo', 'l'),
    index('abc', /c/),
    index(['A', 'a'], 'a'),
    index({ a => 1, b => 2 }, 2),
    { a => 1, b => 2 }.index |$k, $v| { $v == 2 },
    'abc'.index |$c| { $c == 'z' },
    [].all |$x| { false },
    { a => 1 }.any |$k, $v| { $v },
    { a => 1, b => 2 }.partition |$k, $v| { $v > 1 },
    [a, b, c].group_by |$i, $v| { $i % 2 },
    { a => 1 }.group_by |$pair| { undef },
  ])
}

node 'ok_digging' {
  show([
    dig({ a => [{ b => 1 }] }, a, -1, b),
    dig({ a => undef }, a, b),
    dig(undef, a),
    dig({ a => 1 }),
    dig({ a => 1 }, undef),
    get({ 'a.b' => [1] }, '"a.b".0'),
    get({ '0' => a, 0 => b }, '0'),
    get({ '0' => a }, "'0'"),
    get({ a => false }, 'a', 'fallback'),
    get([1], ''),
    get({ a => 1 }, 'a.b') |$error| { [$error.kind, $error.issue_code, $error.details] },
    get([1], 'x') |$error| { $error.issue_code },
    getvar('facts.os.release.major'),
    getvar('nowhere.a', 'fallback'),
    getvar('::trusted.certname') =~ String,
  ])
}
node 'error_digging_1' { show([dig({ a => 'text' }, a, 0)]) }
node 'error_digging_2' { show([dig([1], a)]) }
node 'error_digging_3' { show([get({}, 'a..b')]) }
node 'error_digging_4' { show([getvar('1a')]) }

node 'ok_tree_each' {
  show([
    Array([1, [2, { a => 3 }]].tree_each),
    Array([[1], 2].tree_each({ order => breadth_first, include_root => false })),
    Array({ a => [1] }.tree_each({ include_values => false })),
    Array([{ a => 1 }, [2]].tree_each({ container_type => Array, include_containers => false })),
    Hash({ a => { b => 1 } }.tree_each.map |$entry| { $entry }, 'hash_tree'),
  ])
}

node 'ok_jumping' {
  show([
    [1, 2, 3].map |$x| { if $x == 2 { break() } $x },
    [1, 2, 3].map |$x| { if $x == 2 { next() } $x },
    [1, 2, 3].reduce |$a, $x| { if $x == 3 { break() } $a + $x },
    [1, 2, 3].filter |$x| { if $x == 2 { break() } true },
    { a => 1, b => 2 }.each |$k, $v| { break() },
    with(1) |$x| { next(5) 6 },
    shapes::first_even([1, 4, 6]),
    shapes::first_even([1]),
  ])
}
node 'error_jumping_1' { show([[1, 2].any |$x| { break() }]) }
node 'error_jumping_2' { show([break()]) }

node 'ok_calling' {
  show([
    false.then |$x| { 'ran' },
    false.lest || { 'ran' },
    with(1, 2, 3) |$a, *$rest| { $rest },
    with() |$a = 1, $b = $a| { $b },
    with() |*$rest = 7| { $rest },
    call('map', [1]) |$x| { $x + 1 },
    call(Deferred('upcase', ['a'])),
    ::shapes::first_even([2]),
    assert_type('Integer', 1),
    assert_type(String, [1]) |$expected, $actual| { [$expected, $actual] },
    unwrap('plain'),
    Sensitive(Sensitive(1)).unwrap |$x| { type($x) },
    shapes::variadic(1),
    shapes::variadic(1, undef, 3, 4),
  ])
}
node 'error_calling_1' { show([shapes::variadic(1, 2, 'a')]) }
node 'error_calling_2' { show([shapes::variadic()]) }
node 'error_calling_3' { show([call('nothing')]) }
node 'error_calling_4' { show([upcase('a') |$x| { $x }]) }

node 'ok_defined' {
  show([
    defined('file'),
    defined('File'),
    defined('shapes::thing'),
    defined('shapes'),
    defined(Class['shapes']),
    defined(Type[Class['shapes']]),
    defined(Resource['shapes::thing']),
    defined('$facts'),
    defined('$nowhere', '$::os'),
    defined('$settings::strict'),
    defined('$1'),
    defined('main'),
    defined(''),
    defined(Stage['main']),
    defined('class'),
  ])
}
node 'error_defined_1' { show([defined(undef)]) }
node 'error_defined_2' { show([defined(Class)]) }
node 'error_defined_3' { show([defined(Integer)]) }

node 'ok_digests_and_quoting' {
  show([
    md5('é'),
    sha1(''),
    sha256('a'),
    shellquote('a b', '', "it's", '$x', 'a!b', "'\$", ['x', ['y']]),
    shellquote('é', 'a=b', "a\nb", '"'),
    fqdn_rand(1000),
    fqdn_rand('1000', 'seed'),
    fqdn_rand(9007199254740993, 5),
    fqdn_rand(100, 'a', true),
    fqdn_rand(1),
    scanf('12 0x1f ab', '%d %i %2c'),
    scanf('1.5e1,x', '%f,%[a-z]'),
    scanf('a', '%d'),
  ])
}
node 'error_digests_and_quoting_1' { show([md5(1)]) }
node 'error_digests_and_quoting_2' { show([fqdn_rand(0)]) }

node 'ok_files' {
  show([
    file('shapes/missing.txt', 'shapes/note.txt'),
    binary_file('shapes/note.txt'),
    find_file(['shapes/missing.txt', 'nowhere/a']),
    find_file('shapes/note.txt') =~ /files.note/,
    find_template('shapes/typed.epp') =~ /templates.typed/,
    module_directory('nowhere', 'shapes') =~ /modules.shapes\z/,
    module_directory('nowhere'),
    generate('/bin/echo', '-n', 'a  b', 1),
    file('shapes/../manifests/init.pp') =~ /class/,
  ])
}
node 'error_files_1' { show([file('shapes/missing.txt')]) }
node 'error_files_2' { show([file('note.txt')]) }
node 'error_files_3' { show([generate('/bin/false')]) }
node 'error_files_4' { show([generate('echo')]) }
node 'error_files_5' { show([template('shapes/missing.erb')]) }

node 'ok_references_as_legacy_arguments' {
  show([
    sprintf('%s %s %s', Class['a::b'], Resource['class', 'a::bC'], Notify['x']),
    sprintf('%s %s', Notify, [Class['::a']].map |$c| { "${c}" }),
    probe_legacy(Class['a::b'], Resource['class', 'a::bC']),
    String('éa::éB::', '%C'),
  ])
}

node 'ok_undef_among_strings_to_change' {
  $words = [' a_b ', undef]
  show([$words.camelcase, $words.capitalize, $words.chomp, $words.chop, $words.strip, $words.lstrip, [undef, 1].rstrip])
}
node 'error_undef_among_strings_to_change' { show([['a', undef].upcase]) }

node 'ok_break_in_a_range' { show([3.unique |$x| { if $x == 2 { break() } $x }, Integer[1, 2].any |$x| { break() }]) }
node 'error_break_in_a_range' { show([Enum[a, b].any |$x| { break() }]) }
