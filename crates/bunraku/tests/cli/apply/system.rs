use super::{Host, example};
use crate::support::{Ran, Site};

/// Runs a script of checks in a throwaway root, through the words of `launcher`.
fn in_throwaway_root(launcher: &[&str], script: &str) {
    let site = Site::empty();
    site.copy(example("system"), "").write("checks", [include_str!("cases/prelude.sh"), script].concat());
    site.write("under-systemd", include_str!("cases/under-systemd.sh"));
    assert!(site.program("cp").args([env!("CARGO_BIN_EXE_bunraku"), "."]).status().unwrap().success());
    let mut confined = site.program(example("system/throwaway-root"));
    confined.args(launcher).args(["bash", "checks"]).env("LDAP_URL", site.ldap_url());
    Ran::from(confined.output().unwrap()).exits(0).prints("all checks passed");
}

#[test]
fn users_groups_and_units() {
    in_throwaway_root(&[], include_str!("cases/accounts.sh"));
}

#[test]
fn packages() {
    in_throwaway_root(&[], include_str!("cases/packages.sh"));
}

#[test]
fn services_start_restart_and_stop_through_systemd() {
    in_throwaway_root(&["bash", "under-systemd"], include_str!("cases/services.sh"));
}
