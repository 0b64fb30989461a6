group { 'deployers':
  ensure => present,
  gid    => 4200,
}

user { 'deploy':
  ensure     => present,
  uid        => 4200,
  gid        => 'deployers',
  groups     => ['adm'],
  shell      => '/bin/sh',
  home       => '/srv/deploy',
  managehome => true,
}

file { '/srv/deploy/notes':
  content => "Deploy from main.\n",
  owner   => 'deploy',
  group   => 'deployers',
}

package { 'dpkg':
  ensure => installed,
  mark   => 'hold',
}
