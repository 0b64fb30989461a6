type Loose::Missing = Array[Variant[String, Nowhere]]
type Loose::Sized = Array[1, 2]
type Loose::Merged = Variant[Enum[b], Enum[a], Pattern[/x/], Pattern[/y/], Integer[1, 2], Integer[3, 4], Undef]
type Loose::Point = Object[{ attributes => { x => Integer, tag => Optional[String] }, constants => { axes => 1 } }]
type Sizes = TypeSet[{
  pcore_version => '1.0.0',
  version       => '1.2.3',
  types         => { Count => Integer[1], Box => { attributes => { count => Count } }, Crate => Box { attributes => { label => String } } },
}]
type Store = TypeSet[{
  pcore_version => '1.0.0',
  version       => '0.1.0',
  references    => { Units => { name => 'Sizes', version_range => '1.x' } },
  types         => { Counts => Array[Units::Count] },
}]

define loose_sizes (Array[Any, 2] $list = [1, 2], Collection[1] $collection = [1], Array[Data, 2] $data = [1, 2]) {}

node 'ok_type_definitions' {
  show([
    "${Loose::Missing}",
    [a] =~ Loose::Missing,
    "${Loose::Sized}",
    "${Loose::Merged}",
    "${Loose::Point}",
    Loose::Point,
    String(Type('Loose::Point')),
    String(Type('File[a]')),
    String(type(Integer[1, 10].step(4))),
    "${/é/}",
    Regexp('\p{Alpha}'),
  ])
}

node 'ok_type_sets' {
  $sets = [Sizes, Store]
  show([Sizes::Crate(2, 'pears'), [1] =~ Store::Counts, [0] =~ Store::Counts, String(Sizes::Box)])
}

node 'error_type_sets_1' { show([1 =~ Sizes::Count]) }

node 'ok_parameters_without_a_describable_fault' { loose_sizes { 'a': list => [1], collection => {} } }

node 'error_parameters_without_a_describable_fault_1' { loose_sizes { 'a': data => [1] } }
node 'error_parameters_without_a_describable_fault_2' { loose_sizes { 'a': list => [] } }
