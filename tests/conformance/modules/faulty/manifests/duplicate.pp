class faulty::duplicate {
  notify { a: message => { k => 1, j => 2,
    k => 3 } }
}
