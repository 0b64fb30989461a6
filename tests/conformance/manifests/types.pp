node 'ok_type_text' {
  show([
    String(Integer[default, 5]),
    String(Float[1, 2]),
    String(String[0]),
    String(String[Integer[1, 2]]),
    String(Array[Any, 0]),
    String(Array[0, 0]),
    String(Hash[String, Any, 1]),
    String(Tuple[String, 1, default]),
    String(Struct[{ a => Optional[String], Optional[b] => Integer, NotUndef[c] => Any }]),
    String(Variant[Variant[String, Integer], Undef]),
    String(Variant[Enum[a], Enum[b]]),
    String(Variant[Integer[1, 3], Integer[2, 9]]),
    String(Enum[b, a, b]),
    String(Enum['a', true]),
    String(Pattern['a/b', Regexp[/c/]]),
    String(Optional['x']),
    String(NotUndef['x']),
    String(Callable[[String, 1, 2], Integer]),
    String(Callable[0, 0, Callable[1, 1]]),
    String(Collection[1]),
    String(Iterable[Integer]),
    String(Type[Type[Any]]),
    String(Sensitive[String[1]]),
    String(Boolean[true]),
    String(Timespan[1, 2]),
    String(Timestamp['2020-01-01']),
    String(SemVer['>=1.0.0', '2.x']),
    String(Init[Integer, 16]),
    String(Runtime['ruby', 'Symbol']),
    String(URI[{ scheme => 'http' }]),
  ])
}
node 'error_type_text_1' { show([String(Numeric[1, 2.5])]) }

node 'ok_bad_type_parameters' {
  show([
    String[-1],
  ])
}
node 'error_bad_type_parameters_1' { show([Integer[5, 1]]) }
node 'error_bad_type_parameters_2' { show([Integer['a']]) }
node 'error_bad_type_parameters_3' { show([Integer[1, 2, 3]]) }
node 'error_bad_type_parameters_4' { show([Array[1]]) }
node 'error_bad_type_parameters_5' { show([Array[String, 'a']]) }
node 'error_bad_type_parameters_6' { show([Hash[String]]) }
node 'error_bad_type_parameters_7' { show([Struct[{ 1 => String }]]) }
node 'error_bad_type_parameters_8' { show([Enum[1]]) }
node 'error_bad_type_parameters_9' { show([Optional[String, Integer]]) }
node 'error_bad_type_parameters_10' { show([Variant[1]]) }
node 'error_bad_type_parameters_11' { show([Any[1]]) }
node 'error_bad_type_parameters_12' { show([Data[1]]) }
node 'unsupported_bad_type_parameters_1' { show([Regexp['(']]) }

node 'ok_inferred_types' {
  show([
    type([1, 'a'], 'reduced'),
    type([1, 2.0], 'generalized'),
    type({ a => 1, b => undef }),
    type({ 1 => a }),
    type({ '' => 1 }),
    type([], 'reduced'),
    type({}, 'generalized'),
    type([a, b], 'reduced'),
    type([undef, 1], 'generalized'),
    type([/a/, /b/], 'reduced'),
    type(true, 'generalized'),
    type(File['a']),
    type(default),
    type(Sensitive('a')),
    type([1].reverse_each),
    type(Timespan(1), 'generalized'),
    type(SemVer('1.0.0')),
    type(Binary('YQ==')),
    type([File['a'], User['b']], 'reduced'),
  ])
}
node 'error_inferred_types_1' { show([type([[1], { a => 1 }], 'reduced')]) }
node 'error_inferred_types_2' { show([type(1, 'other')]) }

node 'ok_instances' {
  show([
    { a => undef } =~ Struct[{ a => String }],
    {} =~ Struct[{ a => Any }],
    {} =~ Struct[{ NotUndef[a] => Any }],
    { a => undef } =~ Struct[{ Optional[a] => String }],
    [] =~ Tuple,
    [1, 2, 3] =~ Tuple[Integer, 1],
    [1, a, b] =~ Tuple[Integer, String, 1, 3],
    '' =~ Enum,
    'A' =~ Enum[a, true],
    'a' =~ Pattern,
    1 =~ Float,
    /a/ =~ Scalar,
    /a/ =~ ScalarData,
    { 1 => 1 } =~ Data,
    { 1 => Sensitive(1) } =~ RichData,
    default =~ NotUndef,
    3 =~ Iterable,
    -1 =~ Iterable,
    Enum[a] =~ Iterable,
    File['a'] =~ Type[Resource],
    File['a'] =~ Resource,
    Class['a'] =~ Type[CatalogEntry],
    'é' =~ String[1, 1],
    '12' =~ Init[Integer],
    Timestamp(0) =~ Scalar,
  ])
}

node 'ok_assignability' {
  show([
    Tuple[Integer, Integer] <= Array[Integer, 2, 2],
    Array[Integer, 1, 1] <= Tuple[Integer],
    Struct[{ a => Integer }] <= Hash[String, Integer, 1],
    Hash[Enum[a], Integer, 1, 1] <= Struct[{ a => Integer }],
    Enum[ab] <= Pattern[/a/],
    Enum[ab] <= String[2, 2],
    Pattern[/a/] <= String[1],
    Variant <= String,
    Undef <= Optional[Integer],
    NotUndef[Optional[String]] <= String,
    Variant[Boolean[true], Boolean[false]] >= Boolean,
    Array[Data] <= Data,
    Callable[Numeric] <= Callable[Integer],
    File['a'] < Resource['file'],
    Integer[1, 2] <= Iterable,
  ])
}

node 'ok_new_numbers' {
  show([
    Integer('0b101'),
    Integer('-0x1f'),
    Integer('11', 2),
    Integer('0x11', 16),
    Integer('010', 10),
    Integer('+ 3'),
    Integer(-3.9),
    Integer('-4', 10, true),
    Integer(true),
    Integer(Timespan(5.5)),
    Float('0x10'),
    Float('1e2'),
    Float('010'),
    Float(false),
    Numeric('010'),
    Numeric('1.0'),
    Numeric('-2', true),
  ])
}
node 'error_new_numbers_1' { show([Integer({ from => 'ff', radix => 16 })]) }
node 'error_new_numbers_2' { show([Integer('1.5')]) }
node 'error_new_numbers_3' { show([Integer('12', 3)]) }
node 'error_new_numbers_4' { show([Integer(undef)]) }
node 'error_new_numbers_5' { show([Integer[0, 5]('6')]) }
node 'error_new_numbers_6' { show([Float('.5')]) }

node 'ok_new_others' {
  show([
    Boolean('Y'),
    Boolean('NO'),
    Boolean(0.0),
    Array('ab'),
    Array(3),
    Array({ a => 1 }, true),
    Array([1], true),
    Array(undef, true),
    Array(Binary('YWI=')),
    Hash([a, 1, b, 2]),
    Hash([[a, 1], [a, 2]]),
    Hash([[[a, b], 1]], 'tree'),
    Tuple[String, String]('ab'),
    Struct[{ a => Integer }]([a, 1]),
    Regexp('a.b', true),
    Optional[Integer]('3'),
    Type('Array[Integer[1]]'),
    Variant[Integer, String]('1'),
    Enum[a, b]('a'),
    '7'.convert_to(Integer) |$n| { $n + 1 },
  ])
}
node 'error_new_others_1' { show([Boolean('')]) }
node 'error_new_others_2' { show([Boolean('on')]) }
node 'error_new_others_3' { show([Array(undef)]) }
node 'error_new_others_4' { show([Hash([a])]) }
node 'error_new_others_5' { show([Init[Integer, 16]('ff')]) }

node 'ok_formatting_numbers' {
  show([
    String(255, '%#x'),
    String(-255, '%x'),
    String(-5, '%#010b'),
    String(8, '%#o'),
    String(65, '%c'),
    String(5, '%+.3d'),
    String(5, '%-6s'),
    String(5, '%#s'),
    String(5, '%.2f'),
    String(1.5, '%d'),
    String(1234.5, '%e'),
    String(0.00001, '%g'),
    String(1.5, '%a'),
    String(1.0, '%p'),
    String(1e20),
    String(1.5, '%s'),
  ])
}
node 'error_formatting_numbers_1' { show([String(5, '%y')]) }
node 'error_formatting_numbers_2' { show([String(5, 'x%d')]) }

node 'ok_formatting_others' {
  show([
    String('a b', '%C'),
    String('a::b', '%C'),
    String(' a ', '%t'),
    String("it's", '%p'),
    String("a\tb\$\u{1}", '%p'),
    String('a\\b', '%#p'),
    String('héllo', '%8.3u'),
    String(true, '%#Y'),
    String(false, '%d'),
    String(undef, '%p'),
    String(undef, '%v'),
    String(undef, '%d'),
    String(default, '%#D'),
    String(/a\/b/, '%s'),
    String(/a/),
    String(Binary('/w=='), '%u'),
    String(Binary('YQ=='), '%p'),
    String(Integer, '%#s'),
  ])
}

node 'ok_formatting_containers' {
  show([
    String([1, [2, 3], { a => [] }], '%#a'),
    String({ a => { b => [1, 2] }, c => {} }, '%#h'),
    String([1, 2], '%(a'),
    String([1, 2], '% a'),
    String({ a => 1 }, '%a'),
    String([10, [11]], { Array => { format => '%<a', separator => ';', string_formats => { Integer => '%x' } } }),
    String([1, 2], { Integer => '%03d' }),
    String(5, { Numeric => '%f', Integer => '%x' }),
    String(['a', undef, 1.0, /x/]),
  ])
}
node 'error_formatting_containers_1' { show([String({ a => 1 }, { Hash => { separator2 => ': ' } })]) }
node 'error_formatting_containers_2' { show([String([1], '%d')]) }

node 'ok_timespans' {
  show([
    String(Timespan('1-02:03:04.5')),
    Timespan('90', '%M'),
    Timespan(1, 2, 3, 4, 5),
    Timespan({ hours => 1, negative => true }),
    Timespan(10) / 4,
    Timespan(10) / Timespan(4),
    Timespan(10) * 1.5,
    Timespan(10) % 3,
    -Timespan(1),
    Timespan(90061.25).strftime('%H:%M:%S.%L'),
    Timespan(3661).strftime('%-D %_H %3N %%'),
  ])
}
node 'error_timespans_1' { show([Timespan('x')]) }

node 'ok_timestamps' {
  show([
    Timestamp('2024-02-29T23:59:59.123 +02:00'),
    Timestamp('2024-02-29 12:00:00'),
    Timestamp('29/02/24', '%d/%m/%y'),
    Timestamp('2024-01-01 00:00', '%F %R', '-05:00'),
    Timestamp(1.5) + Timespan(1),
    Timestamp(100) - Timestamp(1),
    Timestamp(-1),
    Timestamp(1709251199).strftime('%a %b %e %j %U %V %G %I %p %s %z %Z %C %y'),
    Timestamp(0).strftime('%^B %-d %010Y %c %x %::z', '+05:30'),
    Timestamp('2023-02-30'),
  ])
}
node 'error_timestamps_1' { show([Timestamp(1) + Timestamp(1)]) }

node 'ok_versions' {
  show([
    SemVer(1, 2, 3, 'rc.1', 'b5'),
    SemVer({ major => 1, minor => 0, patch => 0 }),
    SemVer('1.0.0-a.2') < SemVer('1.0.0-a.10'),
    SemVer('1.0.0+a') == SemVer('1.0.0+b'),
    SemVer('2.0.0-rc1') =~ SemVerRange('>=1.0.0'),
    SemVer('0.2.9') =~ SemVerRange('^0.2.3'),
    SemVer('1.3.0') =~ SemVerRange('~1.2 || 1.3 - 1.4'),
    String(SemVerRange('~1.2')),
    SemVerRange('1.x'),
  ])
}
node 'error_versions_1' { show([SemVer('1.2')]) }
node 'error_versions_2' { show([SemVer('01.2.3')]) }

node 'ok_binaries_and_uris' {
  show([
    Binary('é', '%s'),
    Binary([0, 255]),
    Binary("YW\nI=", '%b'),
    Binary('YQ==') + Binary('Yg=='),
    Binary('YWJj')[1, 2],
    Binary('YWJj').length,
    String(Binary('w6k='), '%s'),
    URI('https://u:p@h:8443/a/b?q=1#f').then |$u| { [$u.scheme, $u.userinfo, $u.host, $u.port, $u.path, $u.query, $u.fragment] },
    URI('http://h/a/b') + '../c',
    URI({ scheme => 'http', host => 'h', path => '/x' }),
    URI('mailto:a@b').opaque,
  ])
}
node 'error_binaries_and_uris_1' { show([Binary('YQ')]) }
node 'error_binaries_and_uris_2' { show([Binary([256])]) }
node 'error_binaries_and_uris_3' { show([URI('a b')]) }

node 'ok_objects' {
  show([
    Shapes::Point(1),
    Shapes::Point({ x => 1, y => 2 }).y,
    Shapes::Point(1, 0) == Shapes::Point(1),
    Shapes::Labelled(1, 2, 'a') =~ Shapes::Point,
    String(Shapes::Labelled(1, 2, 'a')),
    Shapes::Point(1).dimensions,
    [Shapes::Point(1), Shapes::Point(1)].unique,
    Shapes::Labelled < Shapes::Point,
    Error('m', 'k', { a => 1 }, 'c').then |$e| { [$e.msg, $e.kind, $e.issue_code, $e.details] },
    Deferred('join', [[1, Sensitive('s')], ',']),
    Deferred('f').name,
  ])
}
node 'error_objects_1' { show([Shapes::Point('a')]) }
node 'error_objects_2' { show([Shapes::Point({ x => 1, z => 2 })]) }
node 'error_objects_3' { show([Shapes::Point(1).z]) }

node 'ok_aliases' {
  show([
    [1, [2, [3]]] =~ Shapes::Tree,
    [1, ['a']] =~ Shapes::Tree,
    String(Shapes::Tree),
    "${Array[Shapes::Tree]}",
    Shapes::Port('80'),
    Shapes::Port == Integer[1, 65535],
    SHAPES::PORT == Shapes::Port,
  ])
}
node 'error_aliases_1' { show([Shapes::Tree]) }
node 'error_aliases_2' { show([Shapes::Loop]) }
node 'error_aliases_3' { show([Shapes::Missing]) }
node 'error_aliases_4' { show([1 =~ Shapes::Misnamed]) }

node 'ok_references' {
  show([
    File['a', 'b'],
    File[['a']],
    File[[]],
    Resource['file', 'a'],
    Resource[File]['a'],
    Class['::A::b'],
    Class[[a, b]],
    Notify['a[1]'],
    Resource['Shapes::Thing']['x'],
    File[undef],
  ])
}
node 'error_references_1' { show([File[1]]) }
node 'error_references_2' { show([File['']]) }
node 'error_references_3' { show([Class['a b']]) }
