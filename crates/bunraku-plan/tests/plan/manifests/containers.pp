stage { 'late': require => Stage['main'] }
class cleanup { exec { '/bin/true cleanup': } }
class { 'cleanup': stage => 'late' }

define site () {
  file { "/srv/${title}": }
  ~> exec { "/bin/true ${title}": refreshonly => true }
}
class empty {}
class service { service { 'web': name => 'httpd', ensure => running } }
class config { site { ['b', 'a']: } }
class web {
  contain service, config
  include empty
  anchor { 'web::end': subscribe => Class['config'] }
  Class['config'] ~> Class['service']
}
notify { 'first in the manifest': require => Service['httpd'] }
include web
package { 'web': alias => 'server', notify => [Class['web'], Class['empty']] }
notify { 'before the package': before => Package['server'] }
