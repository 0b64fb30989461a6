function shapes::first_even(Array[Integer] $numbers) >> Optional[Integer] {
  $numbers.each |$number| { if $number % 2 == 0 { return $number } }
  undef
}
