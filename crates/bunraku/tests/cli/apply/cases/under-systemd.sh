# Runs a command beside a systemd that is process 1 of namespaces of its own. It starts no unit but an empty target,
# has no capabilities, and sees neither this machine's devices nor its other control groups.
set -euo pipefail
test "$(stat --file-system --format=%T /)" = overlayfs && test "$PWD" = /mnt || exit 1

mkdir -p /run/cgroups /etc/units
mount -t cgroup2 cgroup2 /run/cgroups
group=$(mktemp -d "/run/cgroups$(sed -n 's/^0:://p' /proc/self/cgroup)/bunraku-test.XXXXXX")
printf '[Unit]\nDefaultDependencies=no\n' >/etc/units/idle.target

boot='
  mount -t sysfs -o ro sysfs /sys
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  mount --bind -o ro /proc/sys /proc/sys
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev
  for folder in /dev/shm /dev/pts /run/lock; do mount --mkdir -t tmpfs tmpfs "$folder"; done
  mknod -m 666 /dev/null c 1 3
  mknod -m 666 /dev/urandom c 1 9
  exec env -i container=test SYSTEMD_UNIT_PATH=/etc/systemd/system:/etc/units SYSTEMD_GENERATOR_PATH=/none \
    setpriv --bounding-set=-all /lib/systemd/systemd --unit=idle.target --log-target=null'
rm -rf /etc/systemd/system/*
(
  echo 0 >"$group/cgroup.procs"
  exec unshare --cgroup --ipc --uts --net --mount-proc --pid --kill-child sh -euc "$boot"
) &
holder=$!

clean_up() {
  kill -KILL "$holder" || true
  while grep -q 'populated 1' "$group/cgroup.events"; do sleep 0.05; done
  find "$group" -depth -type d -exec rmdir {} +
}
trap clean_up EXIT

inside() { nsenter --all --root --target "$(pgrep --parent "$holder")" env --chdir=/mnt "$@"; }
for _ in $(seq 300); do
  if inside test -S /run/systemd/private 2>/dev/null; then break; fi
  sleep 0.1
done
inside "$@"
