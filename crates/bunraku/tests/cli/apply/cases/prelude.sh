# Goes before each script of checks.
set -euxo pipefail
test "$(stat --file-system --format=%T /)" = overlayfs && test "$PWD" = /mnt || exit 1

exits() {
  local status=0
  ./bunraku apply --detailed-exitcodes --ldap-url "$LDAP_URL" -e "$2" || status=$?
  test "$status" = "$1"
}

settles() {
  exits 2 "$1"
  exits 0 "$1"
}

# Checks that the manifest of a resource matches a pattern, and applies back as no change.
reads() {
  local manifest
  manifest=$(./bunraku resource --ldap-url "$LDAP_URL" "${@:2}")
  grep -q "$1" <<<"$manifest"
  exits 0 "$manifest"
}
