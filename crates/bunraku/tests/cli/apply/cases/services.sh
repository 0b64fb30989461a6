test "$(cat /proc/1/comm)" = systemd

# The unit and its configuration, and the service that both refresh.
service() {
  cat <<EOF
file { '/etc/systemd/system/scratch.service':
  content => "[Unit]\nDefaultDependencies=no\n[Service]\nType=exec\nExecStart=$1\n[Install]\nWantedBy=idle.target\n",
}
~> service { 'scratch': $3 }
<~ file { '/etc/scratch.conf': content => '$2' }
EOF
}
process() { systemctl show --property=MainPID --value scratch; }

settles "$(service '/bin/sleep 600' one 'ensure => running, enable => true')"
test "$(systemctl is-active scratch) $(systemctl is-enabled scratch)" = 'active enabled'
reads "ensure => 'running'" service scratch
reads "'scratch.service'" service

first=$(process)
[[ $(./bunraku apply --noop -e "service { 'scratch': ensure => stopped }") = *"should be 'stopped' (noop)"* ]]
test "$(process)" = "$first"
settles "$(service '/bin/sleep 600' two 'ensure => running')"
test "$(process)" != "$first"

settles "$(service '/bin/sleep 700' two 'ensure => running')"
grep -q 700 "/proc/$(process)/cmdline"

first=$(process)
settles "$(service '/bin/sleep 700' three "ensure => running, restart => 'touch /tmp/reloaded'")"
test "$(process)" = "$first"
test -e /tmp/reloaded

settles "$(service '/bin/sleep 700' four 'ensure => stopped, enable => false')"
test "$(process)" = 0
reads "ensure => 'stopped'" service scratch
settles "$(service '/bin/sleep 700' five '')"
test "$(process)" = 0

exits 6 "$(service /no/such/program five 'ensure => running')"
exits 4 "service { 'unknown': ensure => running }"
exits 0 "service { 'unknown': ensure => stopped }"
echo all checks passed
