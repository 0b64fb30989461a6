# A key, and a certificate that is renewed when it has less than $renew_days left. The authority is in $confdir.
define certificate (Array[String] $hosts, Integer $renew_days) {
  $base = "${settings::confdir}/${title}"
  $authority = '-ca issuer.pem -ca-key issuer-key.pem -config config.json'
  $generate = "cfssl gencert ${authority} ${base}.json | cfssljson -bare ${base}"

  file { "${base}.json":
    content => @("JSON"),
      {"CN": "${hosts[0]}", "hosts": ["${hosts.join('", "')}"], "key": {"algo": "ecdsa", "size": 256}}
      | JSON
  }

  exec {
    default:
      path   => '/usr/bin:/bin',
      cwd    => $settings::confdir,
      notify => Exec['reload'];

    "generate ${title}":
      command => $generate,
      unless  => "test \"$(openssl x509 -in ${base}.pem -noout -pubkey)\" = \"$(openssl pkey -in ${base}-key.pem -pubout || echo none)\"",
      require => File["${base}.json"];

    "regenerate ${title}":
      command     => $generate,
      refreshonly => true,
      subscribe   => File["${base}.json"];

    "renew ${title}":
      command => "cfssl sign ${authority} ${base}.csr | cfssljson -bare ${base}",
      unless  => "openssl x509 -in ${base}.pem -checkend ${$renew_days * 86400}",
      require => Exec["generate ${title}", "regenerate ${title}"];

    "chain ${title}":
      command   => "cat ${base}.pem issuer.pem > ${base}.chain.pem",
      unless    => "cat ${base}.pem issuer.pem | cmp - ${base}.chain.pem",
      subscribe => Exec["renew ${title}"];
  }
}

certificate { 'app':
  hosts      => ['app.example.org'],
  renew_days => 7,
}

exec { 'reload':
  command     => "/bin/echo reloaded >> ${settings::confdir}/reloads",
  refreshonly => true,
}
