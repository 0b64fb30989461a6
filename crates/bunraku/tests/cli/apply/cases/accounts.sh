settles "$(cat site.pp)"
test "$(id deploy)" = 'uid=4200(deploy) gid=4200(deployers) groups=4200(deployers),4(adm)'
test "$(stat --format=%U:%G /srv/deploy/notes)" = deploy:deployers
exits 2 "exec { '/usr/bin/id > /srv/deploy/id': user => 'deploy' }"
test "$(cat /srv/deploy/id)" = "$(id deploy)"

settles "user { 'deploy': comment => 'Zoë', groups => ['mail'], membership => inclusive, home => '/srv/moved',
  managehome => true, password => 'not-a-hash', password_max_age => 30, expiry => '2040-02-29' }"
test "$(getent passwd deploy)" = 'deploy:x:4200:4200:Zoë:/srv/moved:/bin/sh'
test "$(getent shadow deploy | cut -d: -f2,5,8)" = not-a-hash:30:25626
test "$(id -Gn deploy)" = 'deployers mail'
test -f /srv/moved/notes
reads 2040-02-29 user deploy

settles "group { 'deployers': gid => 4300, members => ['daemon'] }"
test "$(getent group deployers)" = deployers:x:4300:daemon
reads 4300 group deployers
settles "user { 'deploy': ensure => absent, managehome => true } -> group { 'deployers': ensure => absent }"
test -z "$(getent passwd deploy; getent group deployers)"
test ! -e /srv/moved

printf '[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/scratch.service
for step in true:enabled mask:masked true:enabled false:disabled; do
  settles "service { 'scratch': enable => '${step%:*}' }"
  test "$(systemctl is-enabled scratch)" = "${step#*:}"
done
reads "enable => 'false'" service scratch
echo all checks passed
