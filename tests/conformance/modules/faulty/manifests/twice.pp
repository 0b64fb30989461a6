class faulty::twice {
  $1 = 1
  $a += 1
}
