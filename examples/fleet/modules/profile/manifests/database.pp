# @summary A database server.
class profile::database (Sensitive[String] $password) {
  package { 'postgresql': ensure => installed }
  -> service { 'postgresql': ensure => running }

  file { '/root/.pgpass':
    content => Sensitive("localhost:*:*:backup:${password.unwrap}\n"),
    mode    => '0600',
  }
}
