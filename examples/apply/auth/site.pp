puppet_auth { 'let the diff server fetch any catalog':
  path       => '^/puppet/v3/catalog/([^/]+)$',
  path_regex => true,
  allow      => ['$1', 'diff.example.org'],
}

puppet_auth { 'let the diff server query facts':
  path          => '/puppet/v3/facts',
  methods       => ['find', 'search'],
  authenticated => 'any',
  allow         => ['dashboard.example.org', 'diff.example.org'],
}
