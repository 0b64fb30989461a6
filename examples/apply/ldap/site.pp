# Some of these keys are set already, and only the others are written.
openldap_global_conf { 'TLS':
  value => {
    'TLSProtocolMin'        => '3.3',
    'TLSCipherSuite'        => 'SECURE256',
    'TLSCertificateFile'    => "${settings::confdir}/ldap.pem",
    'TLSCertificateKeyFile' => "${settings::confdir}/ldap-key.pem",
    'TLSVerifyClient'       => 'never',
    'LocalSSF'              => 128,
  },
}

openldap_global_conf { 'SizeLimit':
  value => 'size.soft=50000 size.hard=50000',
}

# Without LocalSSF, this would shut the socket out.
openldap_global_conf { 'Security':
  value   => ['ssf=128', 'simple_bind=128', 'update_ssf=128'],
  require => Openldap_global_conf['TLS'],
}

openldap_global_conf { 'ServerID':
  value => { 'ServerID' => ['1 ldap://ldap1.example.org', '2 ldap://ldap2.example.org'] },
}
