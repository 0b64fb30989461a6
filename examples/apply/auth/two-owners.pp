# The file would undo the rule on every run, so this is refused.
puppet_auth { 'let the diff server query facts':
  path          => '/puppet/v3/facts',
  authenticated => 'any',
  allow         => 'diff.example.org',
}

file { "${settings::confdir}/auth.conf":
  content => "path /\nauth any\n",
}
