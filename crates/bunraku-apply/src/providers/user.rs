//! `user`: through the shadow tools.

use super::{Provider, Query, allow_only};
use crate::step::{Change, Step};
use crate::system::accounts::{Database, Record};
use crate::system::process::Program;
use crate::values::{Parameters, list};
use anyhow::{Context, Result};
use bunraku_catalog::{Data, Resource};
use bunraku_value::Timestamp;
use std::collections::BTreeSet;

pub(super) static PROVIDER: Provider = Provider {
    name: "user",
    locators: "forcelocal",
    attributes: "ensure uid gid comment home shell groups membership password password_min_age password_max_age
                 password_warn_days expiry managehome system allowdupe purge_ssh_keys",
    variants: &["useradd"],
    validate,
    apply,
    refresh: None,
    read,
};

/// Each property, its field in `passwd`, and its option of `useradd` and `usermod`.
const FIELDS: [(&str, usize, &str); 5] =
    [("uid", 2, "-u"), ("gid", 3, "-g"), ("comment", 4, "-c"), ("home", 5, "-d"), ("shell", 6, "-s")];

/// Each property, its field in `shadow`, and its option of `chage`.
const AGES: [(&str, usize, &str); 4] = [
    ("password_min_age", 3, "-m"),
    ("password_max_age", 4, "-M"),
    ("password_warn_days", 5, "-W"),
    ("expiry", 7, "-E"),
];

const NANOS_PER_DAY: i128 = 86_400_000_000_000;

fn validate(resource: &Resource, name: &str, complaints: &mut Vec<String>) {
    super::group::validate(resource, name, complaints);
    allow_only(resource, "ensure", &["present", "absent"], complaints);
    allow_only(resource, "purge_ssh_keys", &["false"], complaints);
    if resource.word("uid").is_some_and(|uid| uid.parse::<u32>().is_err()) {
        complaints.push("`uid` must be a number".into());
    }
    for property in ["comment", "home", "shell", "password"] {
        if resource.word(property).is_some_and(|value| value.contains([':', '\n'])) {
            complaints.push(format!("`{property}` holds a colon or a line break"));
        }
    }
}

fn apply(step: &mut Step) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    let is_local = resource.switch("forcelocal", false);
    let with_home = resource.switch("managehome", false);
    let properties = FIELDS.iter().chain(&AGES).map(|(property, ..)| *property).chain(["ensure", "groups", "password"]);
    match (Database::Users.record(name, is_local)?, resource.is("ensure", "absent")) {
        (None, false) if properties.clone().any(|property| resource.get(property).is_some()) => {
            step.change(Change::ensure("absent", "present"), |step| create(step))
        }
        (None, _) => Ok(()),
        (Some(_), true) => step.change(Change::ensure("present", "absent"), |_| {
            Program::tool("userdel").with(with_home.then_some("--remove")).with([name]).succeed()
        }),
        (Some(record), false) => {
            update_fields(step, &record)?;
            update_groups(step)?;
            update_shadow(step)
        }
    }
}

fn sharing_uid(resource: &Resource) -> Option<&'static str> {
    (resource.switch("allowdupe", false) && resource.get("uid").is_some()).then_some("--non-unique")
}

fn create(step: &Step) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    let options = |table: &[(&str, usize, &str)]| -> Vec<String> {
        table
            .iter()
            .filter_map(|(property, _, option)| Some([(*option).into(), resource.word(property)?]))
            .flatten()
            .collect()
    };
    let mut useradd = Program::tool("useradd").with(options(&FIELDS)).with(sharing_uid(resource));
    if resource.get("gid").is_none() && Database::Groups.record(name, false)?.is_some() {
        useradd = useradd.with(["-g", name]);
    }
    if let groups @ [_, ..] = &resource.words("groups")[..] {
        useradd = useradd.with(["-G", &groups.join(",")]);
    }
    let home = if resource.switch("managehome", false) { "--create-home" } else { "--no-create-home" };
    useradd.with(resource.switch("system", false).then_some("--system")).with([home, name]).succeed()?;
    resource.word("password").map_or(Ok(()), |password| set_password(name, &password))?;
    match options(&AGES) {
        ages if ages.is_empty() => Ok(()),
        ages => Program::tool("chage").with(ages.iter().map(|word| for_chage(word))).with([name]).succeed(),
    }
}

/// Through a pipe, as anyone can read a command line.
fn set_password(name: &str, hash: &str) -> Result<()> {
    Program::tool("chpasswd").with(["--encrypted"]).reading(format!("{name}:{hash}\n")).succeed()
}

fn for_chage(value: &str) -> &str {
    if value == "absent" { "-1" } else { value }
}

fn update_fields(step: &mut Step, record: &Record) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    for (property, field, option) in FIELDS {
        let Some(wanted) = resource.word(property) else { continue };
        let is_in_place = match property {
            "uid" => wanted.parse().ok() == record.id(),
            "gid" => step.accounts.id(Database::Groups, &wanted)? == record.field(field).parse().ok(),
            _ => wanted == record.field(field),
        };
        let extra = match property {
            "uid" => sharing_uid(resource),
            "home" => resource.switch("managehome", false).then_some("--move-home"),
            _ => None,
        };
        if !is_in_place {
            let usermod = Program::tool("usermod").with([option, &wanted]).with(extra).with([name]);
            step.change(Change::new(property, record.field(field), wanted), |_| usermod.succeed())?;
        }
    }
    Ok(())
}

fn groups_of(name: &str, groups: &[Record]) -> BTreeSet<String> {
    groups
        .iter()
        .filter(|group| group.members().any(|member| member == name))
        .map(|group| group.name().into())
        .collect()
}

fn update_groups(step: &mut Step) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    if resource.get("groups").is_none() {
        return Ok(());
    }
    let current = groups_of(name, &Database::Groups.records(None, resource.switch("forcelocal", false))?);
    let mut wanted = BTreeSet::from_iter(resource.words("groups"));
    if !resource.is("membership", "inclusive") {
        wanted.extend(current.clone());
    }
    let usermod = Program::tool("usermod").with(["-G", &Vec::from_iter(wanted.clone()).join(","), name]);
    let change = (wanted != current).then(|| Change::new("groups", list(current), list(wanted)));
    step.change_all(Vec::from_iter(change), |_| usermod.succeed())
}

/// A field of `shadow` as a manifest spells it.
fn age(property: &str, field: &str) -> String {
    match (property, field.parse::<i64>()) {
        ("expiry", days) => days.ok().filter(|days| *days >= 0).and_then(date).unwrap_or("absent".into()),
        (_, days) => days.unwrap_or(-1).to_string(),
    }
}

/// `YYYY-MM-DD` of a day since 1970.
fn date(days: i64) -> Option<String> {
    Timestamp::from_nanos(i128::from(days) * NANOS_PER_DAY).and_then(|day| day.format("%F", None)).ok()
}

fn update_shadow(step: &mut Step) -> Result<()> {
    let (resource, name) = (step.resource, step.name());
    if resource.get("password").is_none() && AGES.iter().all(|(property, ..)| resource.get(property).is_none()) {
        return Ok(());
    }
    let record = Database::Passwords.record(name, resource.switch("forcelocal", false))?;
    let record = record.context("cannot read its entry in the shadow database")?;
    if let Some(hash) = resource.word("password").filter(|hash| hash != record.field(1)) {
        step.change(Change::new("password", Data::Null, Data::Null).secret(true), |_| set_password(name, &hash))?;
    }
    for (property, field, option) in AGES {
        let current = age(property, record.field(field));
        if let Some(wanted) = resource.word(property).filter(|wanted| *wanted != current) {
            let chage = Program::tool("chage").with([option, for_chage(&wanted), name]);
            step.change(Change::new(property, current, wanted), |_| chage.succeed())?;
        }
    }
    Ok(())
}

/// The password's hash is left out.
fn read(query: &Query) -> Result<Vec<Resource>> {
    let is_local = query.given.switch("forcelocal", false);
    let (groups, shadow) =
        (Database::Groups.records(None, is_local)?, Database::Passwords.records(query.title, is_local)?);
    let number_or_text = |text: &str| text.parse().map_or_else(|_| text.into(), Data::Int);
    let describe = |record: &Record| {
        let mut state = vec![("ensure", "present".into())];
        for (property, field, _) in FIELDS.into_iter().filter(|(_, field, _)| !record.field(*field).is_empty()) {
            let value = record.field(field);
            state.push((property, if property.ends_with("id") { number_or_text(value) } else { value.into() }));
        }
        let own_groups = Some(groups_of(record.name(), &groups)).filter(|groups| !groups.is_empty());
        state.extend(own_groups.map(|groups| ("groups", list(groups))));
        if let Some(entry) = shadow.iter().find(|entry| entry.name() == record.name()) {
            let ages = AGES.into_iter().filter(|(_, field, _)| !entry.field(*field).is_empty());
            state.extend(
                ages.map(|(property, field, _)| (property, number_or_text(&age(property, entry.field(field))))),
            );
        }
        query.found(record.name(), state)
    };
    Ok(query.or_absent(Database::Users.records(query.title, is_local)?.iter().map(describe).collect()))
}
