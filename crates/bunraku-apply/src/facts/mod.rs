//! This host's facts.

mod networking;
mod system;

use crate::system::process;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub use networking::fqdn;

/// Each legacy fact, and where its value is among the structured ones.
const LEGACY: [(&str, &str); 14] = [
    ("architecture", "/os/architecture"),
    ("domain", "/networking/domain"),
    ("fqdn", "/networking/fqdn"),
    ("hardwaremodel", "/os/hardware"),
    ("hostname", "/networking/hostname"),
    ("id", "/identity/user"),
    ("ipaddress", "/networking/ip"),
    ("lsbdistcodename", "/os/distro/codename"),
    ("macaddress", "/networking/mac"),
    ("operatingsystem", "/os/name"),
    ("operatingsystemmajrelease", "/os/release/major"),
    ("operatingsystemrelease", "/os/release/full"),
    ("osfamily", "/os/family"),
    ("processorcount", "/processors/count"),
];

/// Facter's JSON, with the facts of the modules in `modulepath`. `None` if Facter is not installed.
pub fn from_facter(modulepath: &[PathBuf], with_legacy: bool) -> Result<Option<Vec<u8>>> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let Some(facter) = process::find("facter", &search_path) else { return Ok(None) };
    let mut command = Command::new(facter);
    command.arg("--json").args(with_legacy.then_some("--show-legacy")).stdin(Stdio::null());
    let mut modules: Vec<_> =
        modulepath.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().map(|entry| entry.path()).collect();
    modules.sort();
    for (option, below) in [("--custom-dir", "lib/facter"), ("--external-dir", "facts.d")] {
        for folder in modules.iter().map(|module| module.join(below)).filter(|folder| folder.is_dir()) {
            command.arg(option).arg(folder);
        }
    }
    // One custom fact that fails makes Facter's status 1, and leaves the others good.
    let output = command.output().context("cannot run facter")?;
    let failure = || format!("facter gave no facts: {}", String::from_utf8_lossy(&output.stderr).trim());
    serde_json::from_slice::<serde::de::IgnoredAny>(&output.stdout).with_context(failure)?;
    Ok(Some(output.stdout))
}

/// The core facts as JSON in Facter's layout, and those of `FACTER_` variables. Nothing is asked of the network.
pub fn native(with_legacy: bool) -> Vec<u8> {
    let mut facts = system::facts();
    facts["networking"] = networking::facts();
    drop_unknown(&mut facts);
    for (name, pointer) in LEGACY.into_iter().filter(|_| with_legacy) {
        if let Some(value) = facts.pointer(pointer).cloned() {
            facts[name] = value;
        }
    }
    for (name, value) in std::env::vars_os() {
        if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("FACTER_")) {
            facts[name.to_lowercase()] = json!(value.to_string_lossy());
        }
    }
    facts.to_string().into_bytes()
}

fn drop_unknown(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_unknown);
    }
}

/// Empty if it cannot be read.
fn file(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default().trim().into()
}
