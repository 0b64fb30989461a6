class circular (Optional[Type[Circular::Part]] $part = undef) {}
