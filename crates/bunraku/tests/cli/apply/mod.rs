//! `apply` and `resource`, against real programs. These tests need root, and change only scratch folders and
//! throwaway roots.

mod auth;
mod certificates;
mod ldap;
mod like_puppet;
mod safety;
mod system;
mod transaction;

use crate::support::{Ran, Site, project};
use std::path::PathBuf;
use std::process::Command;

/// A scratch host: the site's `repo` is the current folder and the confdir.
trait Host {
    fn root(&self) -> String;
    fn ldap_url(&self) -> String;
    fn offline(&self, program: impl AsRef<std::ffi::OsStr>) -> Command;
    fn bunraku(&self, command: &str, arguments: &[&str]) -> Command;

    fn apply(&self, arguments: &[&str]) -> Ran {
        self.bunraku("apply", arguments).arg("--detailed-exitcodes").output().unwrap().into()
    }

    /// `$d` is the root.
    fn code(&self, code: &str, options: &[&str]) -> Ran {
        self.apply(&[&["-e", &format!("$d = $settings::confdir {code}")], options].concat())
    }

    #[track_caller]
    fn settles(&self, code: &str) -> Ran {
        let first = self.code(code, &[]).exits(2);
        self.code(code, &[]).exits(0);
        first
    }

    /// What `resource` prints, having checked that it applies back as no change.
    #[track_caller]
    fn resource(&self, arguments: &[&str]) -> Ran {
        let printed = Ran::from(self.bunraku("resource", arguments).output().unwrap()).exits(0);
        self.code(&printed.stdout, &[]).exits(0);
        printed
    }
}

impl Host for Site {
    fn root(&self) -> String {
        format!("{}/repo", self.top())
    }

    fn ldap_url(&self) -> String {
        format!("ldapi://{}%2Fldapi", self.root().replace('/', "%2F"))
    }

    fn offline(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.program("unshare");
        command.arg("--net").arg(program);
        command
    }

    fn bunraku(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = self.offline(env!("CARGO_BIN_EXE_bunraku"));
        command.args([name, "--confdir", &self.root(), "--ldap-url", &self.ldap_url()]);
        command.arg("--vardir").arg(self.path("../var")).args(arguments);
        command
    }
}

fn example(path: &str) -> PathBuf {
    project().join("examples/apply").join(path)
}

fn wait_until(condition: impl Fn() -> bool) {
    let is_met = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        condition()
    });
    assert!(is_met, "waited in vain");
}
