#!/usr/bin/env bash
# Usage: server.sh FOLDER SQL_PORT HTTP_PORT HTTPS_PORT
# Runs Debian's PuppetDB in FOLDER, with a CA of its own, until standard input closes or it fails. Then removes FOLDER. Needs root.
set -euo pipefail
folder=$1 sql=$2 http=$3 https=$4
postgres=$(find /usr/lib/postgresql -name pg_ctl | sort | tail -1)
cd "$folder"

stop() {
  local status=$?
  set +e
  if [ "$status" != 0 ]; then tail -40 log >&3; fi
  jobs -p | xargs --no-run-if-empty kill -KILL
  runuser -u postgres -- "$postgres" -D pg -m immediate stop
  rm -rf "$folder"
}
trap stop EXIT
exec 3>&2 >log 2>&1

chmod 755 .
mkdir pg var conf
chown postgres pg
runuser -u postgres -- "$postgres" init -D pg -o '-A trust -U puppetdb -E UTF8 --locale=C.UTF-8 --no-sync'
runuser -u postgres -- "$postgres" start -D pg -w -o "-h 127.0.0.1 -p $sql -k $folder/pg -F -c jit=off"
psql -h 127.0.0.1 -p "$sql" -U puppetdb postgres -c 'create database puppetdb' -c '\c puppetdb' -c 'create extension pg_trgm'

certify() { openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout "$1.key" -out "$1.pem" -subj "/CN=$1" "${@:2}"; }
certify ca
for name in localhost client; do certify "$name" -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE; done

cp /etc/puppetdb/conf.d/auth.conf conf/
cat >conf/config.ini <<END
[global]
vardir = $folder/var
[puppetdb]
disable-update-checking = true
[database]
subname = //127.0.0.1:$sql/puppetdb
username = puppetdb
password = unused
[jetty]
host = 127.0.0.1
port = $http
ssl-host = 127.0.0.1
ssl-port = $https
ssl-key = $folder/localhost.key
ssl-cert = $folder/localhost.pem
ssl-ca-cert = $folder/ca.pem
END
java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
  -cp /usr/share/puppetdb/puppetdb.jar clojure.main -m puppetlabs.puppetdb.core services \
  --config conf --bootstrap-config /etc/puppetdb/bootstrap.cfg </dev/null &
cat <&0 >/dev/null &
wait -n
