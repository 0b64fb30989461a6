//! `group`: through the shadow tools.

use super::{Provider, Query, check_name};
use crate::step::{Change, Step};
use crate::system::accounts::{Database, Record};
use crate::system::process::Program;
use crate::values::{Parameters, list};
use anyhow::Result;
use bunraku_catalog::Resource;
use std::collections::BTreeSet;

pub(super) static PROVIDER: Provider = Provider {
    name: "group",
    locators: "forcelocal",
    attributes: "ensure gid members auth_membership system allowdupe",
    variants: &["groupadd"],
    validate,
    apply,
    refresh: None,
    read,
};

/// The name service would take a number for an id.
pub(super) fn validate(_: &Resource, name: &str, complaints: &mut Vec<String>) {
    check_name(name, complaints);
    if name.parse::<u32>().is_ok() {
        complaints.push("its name is a number".into());
    }
}

fn apply(step: &mut Step) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    let gid = resource.word("gid");
    let with_gid = |tool, gid: Option<&str>| {
        let is_shared = gid.is_some() && resource.switch("allowdupe", false);
        Program::tool(tool)
            .with(gid.into_iter().flat_map(|gid| ["--gid", gid]))
            .with(is_shared.then_some("--non-unique"))
    };
    let set_members = |members: &BTreeSet<String>| {
        Program::tool("gpasswd").with(["--members", &Vec::from_iter(members.clone()).join(","), name]).succeed()
    };
    let mut members = BTreeSet::from_iter(resource.words("members"));
    match (Database::Groups.record(name, resource.switch("forcelocal", false))?, resource.is("ensure", "absent")) {
        (None, false) if resource.get("ensure").or(resource.get("gid")).or(resource.get("members")).is_some() => step
            .change(Change::ensure("absent", "present"), |_| {
                with_gid("groupadd", gid.as_deref())
                    .with(resource.switch("system", false).then_some("--system"))
                    .with([name])
                    .succeed()?;
                if members.is_empty() { Ok(()) } else { set_members(&members) }
            }),
        (None, _) => Ok(()),
        (Some(_), true) => {
            step.change(Change::ensure("present", "absent"), |_| Program::tool("groupdel").with([name]).succeed())
        }
        (Some(record), false) => {
            if let Some(gid) = gid.as_deref().filter(|gid| gid.parse().ok() != record.id()) {
                step.change(Change::new("gid", record.field(2), gid), |_| {
                    with_gid("groupmod", Some(gid)).with([name]).succeed()
                })?;
            }
            let current: BTreeSet<String> = record.members().map(Into::into).collect();
            if resource.get("members").is_none() || !resource.switch("auth_membership", false) {
                members.extend(current.clone());
            }
            let change = (members != current).then(|| Change::new("members", list(current), list(members.clone())));
            step.change_all(Vec::from_iter(change), |_| set_members(&members))
        }
    }
}

fn read(query: &Query) -> Result<Vec<Resource>> {
    let describe = |record: &Record| {
        let mut state = vec![("ensure", "present".into())];
        state.extend(record.id().map(|gid| ("gid", i64::from(gid).into())));
        state.extend(record.members().next().map(|_| ("members", list(record.members()))));
        query.found(record.name(), state)
    };
    let records = Database::Groups.records(query.title, query.given.switch("forcelocal", false))?;
    Ok(query.or_absent(records.iter().map(describe).collect()))
}
