# @summary A key, and a certificate for it. Declared by `pki::certificate()`.
define pki::request (String $label, Optional[String] $profile = undef) {
  $stem = "${pki::folder}/${title}"
  $profile_option = if $profile { " --profile ${profile}" } else { '' }

  file { "${stem}.csr.json":
    content => "{\"CN\": \"${label}\", \"hosts\": [\"${facts['networking']['fqdn']}\"]}\n",
  }
  -> exec { "Sign ${title}":
    command => "/usr/bin/pki-sign${profile_option} --out ${stem} ${stem}.csr.json",
    creates => "${stem}.pem",
    require => Package['pki-client'],
  }
  -> file {
    ["${stem}.pem", "${stem}.chain.pem"]:
      ensure => file,
      mode   => '0444';
    "${stem}-key.pem":
      ensure    => file,
      mode      => '0400',
      show_diff => false;
  }
}
