function shapes::variadic($first, $second = $first, Integer *$rest) {
  [$first, $second, $rest]
}
