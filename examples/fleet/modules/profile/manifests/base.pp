# @summary What every host has.
class profile::base (Array[String] $packages) {
  package { $packages: ensure => installed }

  file { '/etc/motd':
    content => "${facts['networking']['fqdn']} is managed by Puppet.\n",
  }
}
