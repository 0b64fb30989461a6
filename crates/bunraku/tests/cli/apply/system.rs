use super::{Host, example};
use crate::support::{Ran, Site};

/// Runs a script of checks in a throwaway root.
fn in_throwaway_root(script: &str) {
    let site = Site::empty();
    site.copy(example("system"), "").write("checks", [include_str!("cases/prelude.sh"), script].concat());
    assert!(site.program("cp").args([env!("CARGO_BIN_EXE_bunraku"), "."]).status().unwrap().success());
    let mut confined = site.program(example("system/throwaway-root"));
    confined.args(["bash", "checks"]).env("LDAP_URL", site.ldap_url());
    Ran::from(confined.output().unwrap()).exits(0).prints("all checks passed");
}

#[test]
fn users_groups_and_units() {
    in_throwaway_root(include_str!("cases/accounts.sh"));
}

#[test]
fn packages() {
    in_throwaway_root(include_str!("cases/packages.sh"));
}
