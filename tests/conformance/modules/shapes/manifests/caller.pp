class shapes::caller {
  shapes::thing { 'from a class': }

  class nested {
    notify { $name: }
  }
}
