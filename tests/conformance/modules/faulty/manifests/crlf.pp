class faulty::crlf {
  $text = @(END)
    one
    two
    |- END
  notify { a: message => [$text, "a
b"] }
}
