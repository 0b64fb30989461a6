//! Names and addresses, from the kernel's tables and the resolver's files. No name is looked up.

use super::file;
use crate::system::process::Program;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::net::{Ipv4Addr, Ipv6Addr};

/// The host's name with its domain, if it has one.
pub fn fqdn() -> String {
    let name = Program::tool("uname").with(["-n"]).output().unwrap_or_default().trim().to_owned();
    let (hosts, resolver) = (file("/etc/hosts"), file("/etc/resolv.conf"));
    let is_qualified = |word: &&str| word.strip_prefix(&name).is_some_and(|rest| rest.starts_with('.'));
    let listed = rows(&hosts).find_map(|row| row.get(1).copied().filter(is_qualified));
    let domain =
        |key| rows(&resolver).find(|row| row.first() == Some(&key))?.get(1).copied().filter(|domain| *domain != ".");
    match (listed, domain("domain").or_else(|| domain("search"))) {
        _ if name.contains('.') => name,
        (Some(listed), _) => listed.into(),
        (None, Some(domain)) => format!("{name}.{domain}"),
        (None, None) => name,
    }
}

fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#')).collect())
}

struct Route {
    interface: String,
    network: Ipv4Addr,
    mask: Ipv4Addr,
}

fn routes() -> Vec<Route> {
    let address = |word: &str| Some(Ipv4Addr::from(u32::from_str_radix(word, 16).ok()?.to_ne_bytes()));
    let route = |row: Vec<&str>| {
        Some(Route { interface: (*row.first()?).into(), network: address(row.get(1)?)?, mask: address(row.get(7)?)? })
    };
    let loopback = Route { interface: "lo".into(), network: [127, 0, 0, 0].into(), mask: [255, 0, 0, 0].into() };
    rows(&file("/proc/net/route")).filter_map(route).chain([loopback]).collect()
}

fn own_addresses() -> BTreeSet<Ipv4Addr> {
    let trie = file("/proc/net/fib_trie");
    let leaves = trie.split("|-- ").filter(|leaf| leaf.contains("/32 host LOCAL"));
    leaves.filter_map(|leaf| leaf.split_whitespace().next()?.parse().ok()).collect()
}

pub(super) fn facts() -> Value {
    let (routes, addresses, version6) = (routes(), own_addresses(), file("/proc/net/if_inet6"));
    let route_of = |address: Ipv4Addr| {
        routes.iter().filter(|route| address & route.mask == route.network).max_by_key(|route| route.mask)
    };
    let describe = |name: &str| {
        let bindings = addresses.iter().filter_map(|address| Some((address, route_of(*address)?)));
        let (ip, route) = bindings.into_iter().find(|(_, route)| route.interface == name).unzip();
        let own = rows(&version6).filter(|row| row.last() == Some(&name));
        let ip6 = own
            .filter_map(|row| u128::from_str_radix(row.first()?, 16).ok())
            .map(Ipv6Addr::from)
            .min_by_key(Ipv6Addr::is_unicast_link_local);
        let setting = |setting: &str| file(&format!("/sys/class/net/{name}/{setting}"));
        let subnet = route.filter(|route| !route.mask.is_unspecified());
        json!({
            "ip": ip,
            "ip6": ip6,
            "netmask": subnet.map(|route| route.mask),
            "network": subnet.map(|route| route.network),
            "mac": Some(setting("address")).filter(|mac| mac.contains(|digit| !matches!(digit, '0' | ':'))),
            "mtu": setting("mtu").parse::<u32>().ok(),
        })
    };
    let devices = file("/proc/net/dev");
    let names = devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim()));
    let interfaces: Map<_, _> = names.map(|name| (name.into(), describe(name))).collect();
    let primary =
        routes.iter().find(|route| route.mask.is_unspecified()).or(routes.first()).map(|route| &route.interface);

    let mut facts = primary.and_then(|name| interfaces.get(name)).cloned().unwrap_or_default();
    let fqdn = fqdn();
    facts["hostname"] = json!(fqdn.split('.').next());
    facts["domain"] = json!(fqdn.split_once('.').map(|(_, domain)| domain));
    facts["fqdn"] = json!(fqdn);
    facts["primary"] = json!(primary);
    facts["interfaces"] = interfaces.into();
    facts
}
