//! Names and values that `openldap_global_conf` passes on, and slapd refuses.

use super::Rule;
use crate::context::Context;
use crate::ldap::{global_confs, nearest_to_unknown};
use crate::{Finding, Severity};
use bunraku_catalog::Data;

pub(super) static RULE: Rule = Rule { name: "ldap-refused-value", page: include_str!("ldap_refused_value.md"), find };

/// The attributes of slapd 2.5's `olcGlobal` that have LDAP's integer syntax.
const INTEGERS: &str = "Concurrency ConnMaxPending ConnMaxPendingAuth IdleTimeout IndexIntLen IndexSubstrAnyLen
    IndexSubstrAnyStep IndexSubstrIfMaxLen IndexSubstrIfMinLen ListenerThreads LocalSSF MaxFilterDepth
    SockbufMaxIncoming SockbufMaxIncomingAuth ThreadQueues Threads ToolThreads WriteTimeout";

fn find(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for conf in global_confs(context.plan) {
        for (name, value) in &conf.attributes {
            let Some((problem, error, fix)) = problem(name, value) else { continue };
            findings.push(
                RULE.finding(Severity::ResourceFails, format!("{}: {name} {problem}", conf.resource))
                    .at(context.place_of(conf.id, "value"))
                    .aspect(*name)
                    .symptom(format!("Every run fails with `{error}`."))
                    .fix(fix),
            );
        }
    }
    findings
}

fn problem(name: &str, value: &Data) -> Option<(&'static str, &'static str, String)> {
    if let Some((prefix, rest)) = name.split_at_checked(3)
        && prefix.eq_ignore_ascii_case("olc")
    {
        let fix = format!("Write the name as '{rest}'.");
        return Some(("starts with olc, which the provider adds again", "Undefined attribute type (17)", fix));
    }
    if let Some(nearest) = nearest_to_unknown(name) {
        let fix = format!("Correct the name; the nearest is '{nearest}'.");
        return Some(("is not an attribute of cn=config", "Undefined attribute type (17)", fix));
    }
    let wants_integer = INTEGERS.split_whitespace().any(|known| known.eq_ignore_ascii_case(name));
    let text = value.strings().next()?.trim();
    (wants_integer && !is_integer(text)).then(|| {
        (
            "is not an integer as LDAP writes one",
            "Invalid syntax (21)",
            "Give only digits, with no zero in front.".into(),
        )
    })
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    text == "0" || (!digits.is_empty() && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
