# Puts each value into the catalog under its position, so that a difference names the expression.
function show(Array $values) {
  $values.each |$position, $value| {
    notify { "value ${position}": message => [$value] }
  }
}
