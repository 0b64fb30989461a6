lookup_options:
  shapes::sizes: {merge: unique}
shapes::colour: green
shapes::sizes: [2]
shapes::note: ~
stray::key: outside the module's namespace
