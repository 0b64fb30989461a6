# @summary The client of the certificate authority.
class pki (String $folder = '/etc/pki/issued') {
  package { 'pki-client': ensure => installed }

  file { $folder: ensure => directory }
}
