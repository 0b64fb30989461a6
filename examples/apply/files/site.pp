$folder = "${settings::confdir}/app"

file { $folder:
  ensure  => directory,
  recurse => true,
  purge   => true,
}

file { "${folder}/app.conf":
  content      => "port=8080\nworkers=${facts['processors']['count']}\n",
  mode         => '0640',
  validate_cmd => '/bin/grep -q ^port= %',
}

exec { 'reload':
  command     => '/bin/echo reloaded',
  logoutput   => true,
  refreshonly => true,
  subscribe   => File["${folder}/app.conf"],
}
