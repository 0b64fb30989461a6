# Each resource is declared before what it automatically follows.
exec { 'build':
  command => "/opt/app/bin/build --all\n/opt/app/bin/second",
  cwd     => '/opt/app/',
  unless  => ['/opt/app/bin/check now', ['/opt/app/bin/argv', 'x']],
  user    => 'root',
}
exec { '"/opt/app/bin/with space" go': }
file { 'link': path => '/opt/app//current', ensure => '/opt/app/releases/1' }
file { ['/opt/app/bin/build', '/opt/app/bin/second', '/opt/app/bin/check', '/opt/app/bin/argv']: owner => 'app', group => '500' }
file { '/opt/app/bin/with space': group => ['staff', 'app'] }
file_line { 'edit': path => '/opt/app/settings', line => 'a' }
ini_setting { 'set': path => '/opt/app/app.ini', setting => 'a', value => 'b' }
package { 'app': source => '/opt/app/app.deb', responsefile => '/opt/app/settings' }
file { ['/opt/app/settings', '/opt/app/app.deb', '/opt/app/releases/1']: }
file { 'home': path => '/opt/app', require => File['/opt/app/app.deb'] }
mount { ['/opt/app', '/opt']: ensure => defined, device => 'none', fstype => 'tmpfs' }
user { 'the app': name => 'app', gid => '500', groups => ['staff'] }
user { 'root': gid => 'staff' }
group { 'app': gid => 500 }
group { 'staff': }
