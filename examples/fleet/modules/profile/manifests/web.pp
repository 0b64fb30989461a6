# @summary A web server.
class profile::web {
  package { 'nginx': ensure => installed }
  -> file { '/etc/nginx/conf.d/site.conf': source => 'puppet:///modules/profile/site.conf' }
  ~> service { 'nginx': ensure => running }
}
