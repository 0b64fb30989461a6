//! The operating system, kernel, processors, memory and identity.

use super::file;
use crate::system::accounts::{Accounts, Database};
use crate::system::process::Program;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// An `ID` of os-release, and Facter's names for that system and its family.
const SYSTEMS: [(&str, &str, &str); 11] = [
    ("debian", "Debian", "Debian"),
    ("ubuntu", "Ubuntu", "Debian"),
    ("rhel", "RedHat", "RedHat"),
    ("centos", "CentOS", "RedHat"),
    ("fedora", "Fedora", "RedHat"),
    ("rocky", "Rocky", "RedHat"),
    ("almalinux", "AlmaLinux", "RedHat"),
    ("amzn", "Amazon", "RedHat"),
    ("sles", "SLES", "Suse"),
    ("arch", "Archlinux", "Archlinux"),
    ("alpine", "Alpine", "Linux"),
];

pub(super) fn facts() -> Value {
    let uname = Program::tool("uname").with(["-srm"]).output().unwrap_or_default();
    let [kernel, release, hardware] = std::array::from_fn(|at| uname.split_whitespace().nth(at).unwrap_or_default());
    let version = release.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next().unwrap_or_default();
    json!({
        "os": os(hardware),
        "kernel": kernel,
        "kernelrelease": release,
        "kernelversion": version,
        "kernelmajversion": version.split('.').take(2).collect::<Vec<_>>().join("."),
        "processors": processors(),
        "memory": { "system": memory("MemTotal", "MemAvailable"), "swap": memory("SwapTotal", "SwapFree") },
        "identity": identity(),
        "path": std::env::var("PATH").ok(),
    })
}

fn values<'t>(text: &'t str, separator: char, key: &'t str) -> impl Iterator<Item = &'t str> {
    let pairs = text.lines().filter_map(move |line| line.split_once(separator));
    pairs.filter(move |(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('"'))
}

fn os(hardware: &str) -> Value {
    let text = file("/etc/os-release");
    let field = |key| values(&text, '=', key).next();
    let known = |id: &str| SYSTEMS.into_iter().find(|(known, ..)| *known == id);
    let name = field("ID").and_then(known).map(|(_, name, _)| name).or(field("NAME"));
    let mut kin = field("ID").into_iter().chain(field("ID_LIKE").unwrap_or_default().split(' '));
    let family = kin.find_map(known).map(|(.., family)| family).or(name);
    let full = if name == Some("Debian") {
        file("/etc/debian_version")
    } else {
        field("VERSION_ID").unwrap_or_default().into()
    };
    let mut numbers = full.split('.');
    let release = match name {
        Some("Ubuntu") => json!({ "full": full, "major": full }),
        _ => json!({ "full": full, "major": numbers.next(), "minor": numbers.next() }),
    };
    json!({
        "name": name,
        "family": family,
        "release": release,
        "hardware": hardware,
        "architecture": if family == Some("Debian") && hardware == "x86_64" { "amd64" } else { hardware },
        "distro": { "id": name, "codename": field("VERSION_CODENAME"), "description": field("PRETTY_NAME"), "release": release },
    })
}

fn processors() -> Value {
    let text = file("/proc/cpuinfo");
    json!({
        "count": values(&text, ':', "processor").count(),
        "physicalcount": values(&text, ':', "physical id").collect::<BTreeSet<_>>().len().max(1),
        "models": values(&text, ':', "model name").collect::<Vec<_>>(),
    })
}

fn memory(total: &str, available: &str) -> Option<Value> {
    let text = file("/proc/meminfo");
    let bytes = |key| Some(values(&text, ':', key).next()?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024);
    let (total, available) = (bytes(total).filter(|total| *total > 0)?, bytes(available)?);
    let used = total.saturating_sub(available);
    Some(json!({
        "total": size(total),
        "total_bytes": total,
        "available": size(available),
        "available_bytes": available,
        "used": size(used),
        "used_bytes": used,
        "capacity": format!("{:.2}%", 100.0 * used as f64 / total as f64),
    }))
}

fn size(bytes: u64) -> String {
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
    match units.into_iter().find(|(_, shift)| bytes >> shift > 0) {
        Some((unit, shift)) => format!("{:.2} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} bytes"),
    }
}

fn identity() -> Value {
    let (uid, gid) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    let name = |database, id| Accounts::default().name(database, id).ok();
    json!({ "uid": uid, "gid": gid, "user": name(Database::Users, uid), "group": name(Database::Groups, gid), "privileged": uid == 0 })
}
