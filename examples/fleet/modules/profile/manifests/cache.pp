# @summary An edge cache.
class profile::cache {
  include profile::cache::analytics

  package { ['haproxy', 'varnish']: ensure => installed }
  -> service { ['haproxy', 'varnish']: ensure => running }
}
