define member (String $address, Integer $port = 80, Hash $options = {}, Optional[String] $pool = undef) {
  file { "/etc/lb/${title}": content => "${name} ${address}:${port} ${options} ${pool}" }
  @@notify { "${title} is behind ${trusted['hostname']}": tag => 'behind' }
}

class web {
  $host = $trusted['hostname']
  @@member { $host:
    address => $facts['ip'],
    options => { 'weight' => 2, 'backup' => false, 'a' => [1.5, { 'zz' => 1, 'y' => undef }] },
    pool    => $facts['site'],
    tag     => ['Web', 'http'],
  }
  @@member { "${host}-tls": name => "secure-${host}", address => $facts['ip'], port => 443 }
  @@file { "key of ${host}":
    path    => "/etc/keys/${host}",
    content => Sensitive('not stored'),
    require => [File['/etc/keys'], Class['keys']],
    alias   => "z-${host}",
  }
  @@file { "/etc/peers/${host}/": ensure => directory, tag => 'peers' }
  @@exec { "ping ${host}": command => "/bin/ping ${facts['ip']}", returns => [0, 1], timeout => 5 }
  @@notify { "rich ${host}":
    message => [
      /a+b/, default, Binary('YWJj'), Timestamp('2020-01-02T03:04:05Z'), Timespan(90), SemVer('1.2.3'), Integer[1, 2],
      URI('http://example.org/'), Deferred('join', [['a'], ',']), { 1 => 'one', '__ptype' => 'x' },
    ],
    tag     => 'rich',
  }
  @notify { 'never realized': }
  File <<| tag == 'peers' |>> { mode => '0750' }
  service { 'httpd': ensure => running, enable => $facts['virtual'] }
}

class keys {
  file { '/etc/keys': ensure => directory }
}

class lb {
  include keys
  Member { port => 8080 }
  File { owner => 'lb' }
  Member <<| tag == 'WEB' and pool != 'sfo' |>> ~> Service['lb']
  Member <<| port == 443 or pool == 'sfo' |>> { address => 'overridden', tag +> 'late' }
  Member <<| |>> -> Notify['after the rest']
  File <<| tag != 'peers' and title != 'key of web2' |>>
  Exec <<| returns == 0 |>>
  $both = [0, 1]
  Exec <<| returns == $both and timeout == 5 |>> { timeout => 9 }
  service { 'lb': }
  notify { 'after the rest': }
}

class monitor {
  Notify <<| tag == 'behind' or tag == 'rich' or tag == 'many' |>>
  $webs = puppetdb_query('resources[certname] { type = "Class" and title = "Web" order by certname }')
  notify { 'webs': message => $webs }
}

class clash {
  Exec <<| title == 'ping web1' |>>
  exec { 'ping web1': command => '/bin/true' }
}

class asker {
  file('ask/queries.txt').split("\n").filter |$line| { $line !~ /^(#|$)/ }.each |$line| { notice(ask($line)) }
  Integer[1, 1100].each |$number| { @@notify { "many ${number}": tag => 'many', message => $number * 10000.0 } }
}

include $facts['role']
