# A repository with two versions of one package, in place of the system's.
rm -rf /etc/apt/sources.list.d /etc/apt/apt.conf.d /var/lib/apt/lists/*
mkdir -p /srv/debs /tmp/sample/{DEBIAN,etc}
echo /etc/sample.conf >/tmp/sample/DEBIAN/conffiles
printf '#!/bin/sh\necho "$1" >>/tmp/configured\n' >/tmp/sample/DEBIAN/postinst
chmod +x /tmp/sample/DEBIAN/postinst
for version in 1.0 2.0; do
  printf '%s\n' 'Package: sample' "Version: $version" 'Architecture: all' 'Maintainer: Test <test@example.org>' \
    'Provides: any-sample' 'Description: sample' >/tmp/sample/DEBIAN/control
  echo "$version" >/tmp/sample/etc/sample.conf
  deb=/srv/debs/sample_$version.deb
  dpkg-deb --build /tmp/sample "$deb"
  cat /tmp/sample/DEBIAN/control
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "${deb##*/}" "$(stat -c %s "$deb")" "$(sha256sum "$deb" | cut -c-64)"
done | grep -v '^dpkg-deb' >/srv/debs/Packages
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
apt-get -qq update

state() { dpkg-query --show --showformat='${Status} ${Version}' sample; }

settles "package { 'sample': ensure => '1.0', mark => hold }"
test "$(state)" = 'hold ok installed 1.0'
reads "'hold'" package sample
exits 0 "package { 'sample': }"
settles "package { 'sample': ensure => latest, mark => none }"
test "$(state)" = 'install ok installed 2.0'

exits 0 "package { 'any-sample': allow_virtual => true }"
[[ $(./bunraku apply --noop -e "package { 'any-sample': }") = *"should be 'present'"* ]]

rm /tmp/configured
settles "file { '/tmp/one': content => '' } ~> package { 'sample': }"
test ! -e /tmp/configured
settles "file { '/tmp/two': content => '' } ~> package { 'sample': reinstall_on_refresh => true }"
test "$(cat /tmp/configured)" = configure

settles "package { 'sample': ensure => absent }"
test -f /etc/sample.conf
settles "package { 'sample': ensure => purged }"
test ! -e /etc/sample.conf
settles "package { 'sample': provider => dpkg, source => '/srv/debs/sample_1.0.deb', responsefile => '/tmp/answers' }
  file { '/tmp/answers': content => 'sample sample/colour string green' }"
test "$(echo get sample/colour | debconf-communicate)" = '0 green'
test "$(cat /etc/sample.conf)" = 1.0
exits 4 "package { 'sampl.': }"
echo all checks passed
