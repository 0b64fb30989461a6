//! The types that Puppet's packages bundle as modules: `host`, `cron`, `mount`, the SSH keys and `augeas`.

use super::Complaint;
use super::values::{Rule, all_digits, is_assignment, is_one_of};
use bunraku_catalog::{Data, Resource};
use std::net::Ipv6Addr;
use std::ops::RangeInclusive;

const SPECIALS: [&str; 9] =
    ["reboot", "yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly", "absent"];
const TIME_FIELDS: [&str; 5] = ["minute", "hour", "monthday", "month", "weekday"];
const MONTHS: &str = "january february march april may june july august september october november december";
const DAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";

pub(super) fn rule(type_name: &str, attribute: &str) -> Option<Rule> {
    use Rule::Each;
    Some(match (type_name, attribute) {
        ("Host" | "Cron" | "Sshkey" | "Ssh_authorized_key" | "Mailalias", "ensure") => {
            Each(|ensure| is_one_of(ensure, &["present", "absent"]), "present or absent")
        }
        ("Host", "ip") => Each(|ip| ip.as_str().is_some_and(is_address), "an IP address"),
        ("Host", "host_aliases") | ("Mount", "fstype" | "options") => {
            Each(|word| !has_space(word) && word.as_str() != Some(""), "neither empty nor with a space")
        }
        ("Mount", "device" | "blockdevice") | ("Ssh_authorized_key", "key") => {
            Each(|word| !has_space(word), "without a space or a line break")
        }
        ("Mount", "ensure") => Each(
            |ensure| is_one_of(ensure, &["present", "defined", "absent", "mounted", "unmounted"]),
            "present, defined, absent, mounted or unmounted",
        ),
        ("Ssh_authorized_key", "type") => Each(is_key_type, "a type of key, such as ssh-ed25519"),
        ("Cron", "minute") => {
            Each(|field| is_time(field, 0..=59, ""), "0 to 59, a range, a step, or an array of those")
        }
        ("Cron", "hour") => Each(|field| is_time(field, 0..=23, ""), "0 to 23, a range, a step, or an array of those"),
        ("Cron", "monthday") => {
            Each(|field| is_time(field, 1..=31, ""), "1 to 31, a range, a step, or an array of those")
        }
        ("Cron", "month") => {
            Each(|field| is_time(field, 1..=12, MONTHS), "1 to 12, a name, a range, a step, or an array of those")
        }
        ("Cron", "weekday") => {
            Each(|field| is_time(field, 0..=7, DAYS), "0 to 7, a name, a range, a step, or an array of those")
        }
        ("Cron", "special") => Each(|special| is_one_of(special, &SPECIALS), "a word such as daily or reboot"),
        ("Cron", "environment") => Each(is_cron_setting, "NAME=value, or an array of those"),
        _ => return None,
    })
}

pub(super) fn complaint(resource: &Resource, name: &str) -> Option<Complaint> {
    let has = |attribute| resource.get(attribute).is_some();
    let (attribute, message) = match resource.type_name.as_str() {
        "Augeas" if has("incl") != has("lens") => ("incl", "it needs both `incl` and `lens`, or neither"),
        "Host" if !name.trim_end_matches('.').split('.').all(is_label) => ("name", "its name is not a host name"),
        "Mount" if name.contains(char::is_whitespace) => ("name", "its name has a space"),
        "Ssh_authorized_key" if !has("user") && !has("target") => ("user", "it has neither `user` nor `target`"),
        "Cron" if is_timed(resource, "special") && TIME_FIELDS.iter().any(|field| is_timed(resource, field)) => {
            ("special", "it has both `special` and a time")
        }
        _ => return None,
    };
    Some((attribute, message.into()))
}

fn has_space(value: &Data) -> bool {
    value.as_str().is_some_and(|text| text.contains(|letter: char| letter.is_ascii_whitespace()))
}

/// Unlike Rust's parser, the type allows leading zeros and a zone.
fn is_address(text: &str) -> bool {
    let is_octet = |part: &str| part.len() <= 3 && all_digits(part) && part.parse::<u8>().is_ok();
    (text.split('.').count() == 4 && text.split('.').all(is_octet))
        || text.trim().split('%').next().is_some_and(|address| address.parse::<Ipv6Addr>().is_ok())
}

fn is_label(label: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    !label.is_empty() && label.chars().all(is_allowed) && !label.starts_with('-') && !label.ends_with('-')
}

/// Each version of the module has its own list, so only the family is checked.
fn is_key_type(kind: &Data) -> bool {
    is_one_of(kind, &["dsa", "rsa", "ed25519", "ed25519-sk"])
        || kind.as_str().is_some_and(|name| ["ssh-", "ecdsa-", "sk-"].iter().any(|family| name.starts_with(family)))
}

fn is_timed(cron: &Resource, field: &str) -> bool {
    let first = cron.get(field).filter(|value| !value.is_deferred()).and_then(|value| value.flattened().next());
    first.is_some_and(|value| !is_one_of(value, &["absent", "*"]))
}

fn is_time(field: &Data, bounds: RangeInclusive<u32>, names: &str) -> bool {
    let text = field.scalar_text().unwrap_or_default().to_ascii_lowercase();
    let (span, step) = text.split_once('/').unwrap_or((&text, "1"));
    let is_span = span == "*" || span.split_once('-').is_some_and(|(from, to)| all_digits(from) && all_digits(to));
    (is_span && all_digits(step))
        || text == "absent"
        || text.parse().is_ok_and(|number| bounds.contains(&number))
        || names.split_whitespace().any(|name| name == text || (text.len() == 3 && name.starts_with(&text)))
}

fn is_cron_setting(setting: &Data) -> bool {
    setting.as_str().is_some_and(|text| text == "absent" || is_assignment(&text.replace([' ', '\t'], "").into()))
}
