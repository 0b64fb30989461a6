//! What each attribute accepts on its own.

use crate::path;
use bunraku_catalog::Data;

pub(super) enum Rule {
    OneOf(&'static [&'static str]),
    /// `true`, `false`, `yes` or `no`, in any case.
    Boolean,
    /// A test of the whole value, and what it wants.
    Whole(fn(&Data) -> bool, &'static str),
    /// A test of the value, or of each item of an array.
    Each(fn(&Data) -> bool, &'static str),
}

const TRUE_OR_FALSE: Rule = Rule::OneOf(&["true", "false"]);
const ABSOLUTE_PATH: Rule = Rule::Whole(is_absolute_path, "an absolute path");

pub(super) fn rule(type_name: &str, attribute: &str) -> Option<Rule> {
    use Rule::*;
    Some(match (type_name, attribute) {
        (_, "noop") => TRUE_OR_FALSE,
        (_, "loglevel") => OneOf(&["debug", "info", "notice", "warning", "err", "alert", "emerg", "crit", "verbose"]),

        ("File" | "Concat_file", "mode") => {
            Each(is_mode, "a string of octal digits such as '0644', or a symbolic mode")
        }
        ("File", "replace" | "force" | "purge" | "show_diff") => Boolean,
        ("File", "recurse") => OneOf(&["true", "false", "remote"]),
        ("File", "recurselimit") => Whole(is_count, "a whole number"),
        ("File", "max_files") => Whole(|limit| is_digits(limit) || is_one_of(limit, &["-1"]), "a whole number, or -1"),
        ("File", "type" | "ctime" | "mtime") => Whole(|_| false, "left out, as it is read-only"),
        ("File", "ignore") => Whole(
            |ignore| is_string(ignore.unwrapped()) || matches!(ignore.unwrapped(), Data::Array(_) | Data::Bool(false)),
            "a string or an array",
        ),
        ("File", "links") => OneOf(&["follow", "manage"]),
        ("File", "sourceselect") => OneOf(&["first", "all"]),
        ("File", "source_permissions") => OneOf(&["use", "use_when_creating", "ignore"]),
        ("File", "staging_location") => ABSOLUTE_PATH,
        ("File", "path") => Whole(is_string, "a string"),
        ("File", "backup") => {
            Each(|backup| is_string(backup) || matches!(backup, Data::Bool(_)), "a string or boolean")
        }
        ("File", "source") => Each(is_source, "an absolute path, or a puppet, file, http or https URL"),
        ("File", "content") => Each(|content| content.as_bytes().is_some(), "a string or Binary"),
        ("File", "group") => Each(|group| !matches!(group, Data::Bool(false)) && group.as_str() != Some(""), "a group"),
        ("File", "ensure" | "target") => Each(|value| value.as_str() != Some(""), "a keyword or a path"),

        ("Exec", "command") => {
            Whole(|command| matches!(command, Data::Str(_) | Data::Bytes(_) | Data::Array(_)), "a string or an array")
        }
        ("Exec", "refresh" | "unless" | "onlyif") => Each(is_string, "a command, or an array of those"),
        ("Exec", "path") => Each(is_string, "a string, or an array of those"),
        ("Exec", "cwd") => ABSOLUTE_PATH,
        ("Exec", "creates") => Each(is_absolute_path, "an absolute path"),
        ("Exec", "logoutput") => OneOf(&["true", "false", "on_failure"]),
        ("Exec", "refreshonly") => TRUE_OR_FALSE,
        ("Exec", "environment") => Each(is_assignment, "NAME=value, or an array of those"),
        ("Exec", "umask") => {
            Whole(|umask| umask.as_str().is_some_and(is_octal), "a string of octal digits such as '022'")
        }
        ("Exec", "timeout") => Each(|timeout| number(timeout).is_some(), "a number"),
        ("Exec", "tries") => Whole(
            |tries| number(tries).is_some_and(|tries| tries >= 1.0) && (!is_string(tries) || is_count(tries)),
            "a number from 1 up",
        ),
        ("Exec", "try_sleep") => Whole(|sleep| number(sleep).is_some_and(|sleep| sleep >= 0.0), "a number from 0 up"),

        ("Service", "ensure") => Each(
            |ensure| is_one_of(ensure, &["running", "stopped", "true", "false"]),
            "running, stopped, true or false",
        ),
        ("Service", "enable") => Each(
            |enable| is_one_of(enable, &["true", "false", "manual", "mask", "delayed"]),
            "true, false, manual, mask or delayed",
        ),
        ("Service", "hasstatus" | "hasrestart") => TRUE_OR_FALSE,

        ("Package", "name") => Whole(is_string, "a string"),
        ("Package", "ensure") => Each(|ensure| ensure.as_str() != Some(""), "a keyword or a version"),
        ("Package", "install_options") => {
            Each(|option| is_string(option) || option.as_map().is_some(), "a string or a hash, or an array of those")
        }
        ("Package", "mark") => OneOf(&["hold", "none"]),
        ("Package", "configfiles") => OneOf(&["keep", "replace"]),
        ("Package", "allowcdrom" | "reinstall_on_refresh") => TRUE_OR_FALSE,

        ("User", "ensure") => {
            Each(|ensure| is_one_of(ensure, &["present", "absent", "role"]), "present, absent or role")
        }
        ("User", "groups") => Each(is_group_name, "an array of names, none of them a number, empty or with a comma"),
        ("User", "password") => {
            Each(|password| !password.as_str().is_some_and(|text| text.contains(':')), "without ':'")
        }
        ("User", "expiry") => Each(is_expiry, "YYYY-MM-DD or absent"),
        ("User", "purge_ssh_keys") => Each(is_key_file, "true, false, or paths that start with /, ~/ or %h/"),
        ("User", "membership") => OneOf(&["inclusive", "minimum"]),
        ("User", "password_min_age" | "password_max_age" | "password_warn_days") => Each(is_integer, "a whole number"),
        ("User", "managehome") | ("User" | "Group", "system" | "allowdupe") => Boolean,
        ("Group", "gid") => Each(|gid| gid.as_str().is_none() || is_integer(gid), "a number"),
        ("Group" | "File_line" | "Ini_setting" | "Concat_file", "ensure") => {
            Each(|ensure| is_one_of(ensure, &["present", "absent"]), "present or absent")
        }

        ("Notify", "withpath") | ("Puppet_auth", "path_regex") => TRUE_OR_FALSE,
        ("Schedule", "period") => OneOf(&["hourly", "daily", "weekly", "monthly", "never"]),
        ("Schedule", "range") => Each(is_time_range, "two times of day, as in '2:00 - 4:30'"),
        ("Schedule", "repeat") => Whole(is_count, "a whole number"),
        ("Schedule", "weekday") => Each(is_weekday, "0 to 6, or a day's name"),
        ("Schedule", "periodmatch") => OneOf(&["number", "distance"]),
        ("Tidy", "age") => Whole(|age| is_quantity(age, "smhdw"), "a string of digits and a unit: s, m, h, d or w"),
        ("Tidy", "size") => Whole(|size| is_quantity(size, "bkmgt"), "a string of digits and a unit: b, k, m, g or t"),
        ("Tidy", "recurse") => {
            Whole(|depth| is_count(depth) || is_one_of(depth, &["true", "false", "inf"]), "true, false, inf or a depth")
        }
        ("Tidy", "type") => OneOf(&["atime", "mtime", "ctime"]),
        ("Tidy", "rmdirs") | ("Resources", "purge") => Boolean,

        ("File_line" | "Ini_setting", "path") => ABSOLUTE_PATH,
        ("Concat_fragment", "order") => Whole(is_fragment_order, "a string or integer without '/', ':' or a newline"),
        ("Openldap_global_conf", "value") => {
            Each(|value| matches!(value, Data::Str(_) | Data::Map(_)), "a string or a hash")
        }
        _ => return super::bundled::rule(type_name, attribute),
    })
}

impl Rule {
    /// What the value should be, if it is not that.
    pub(super) fn expected(&self, value: &Data) -> Option<String> {
        match self {
            _ if matches!(value, Data::Null) => None,
            Rule::OneOf(names) => (!is_one_of(value, names)).then(|| format!("one of {}", names.join(", "))),
            Rule::Boolean => {
                let text = value.scalar_text().unwrap_or_default().to_ascii_lowercase();
                (!matches!(text.as_str(), "true" | "false" | "yes" | "no")).then(|| "true, false, yes or no".into())
            }
            Rule::Whole(accepts, wanted) => (!accepts(value)).then(|| (*wanted).into()),
            Rule::Each(accepts, wanted) => {
                (!value.flattened().all(|item| accepts(item.unwrapped()))).then(|| (*wanted).into())
            }
        }
    }
}

pub(super) fn is_one_of(value: &Data, names: &[&str]) -> bool {
    value.scalar_text().is_some_and(|text| names.contains(&&*text))
}

pub(super) fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_digits(value: &Data) -> bool {
    value.scalar_text().is_some_and(|text| all_digits(&text))
}

fn is_string(value: &Data) -> bool {
    matches!(value, Data::Str(_) | Data::Bytes(_))
}

/// Ruby reads digits after a leading zero as octal.
fn is_whole_number(text: &str) -> bool {
    all_digits(text) && !(text.starts_with('0') && text.contains(['8', '9']))
}

fn is_count(value: &Data) -> bool {
    value.scalar_text().is_some_and(|text| is_whole_number(&text))
}

fn is_integer(value: &Data) -> bool {
    value.scalar_text().is_some_and(|text| is_whole_number(text.strip_prefix('-').unwrap_or(&text)))
}

fn number(value: &Data) -> Option<f64> {
    value.scalar_text()?.trim().replace('_', "").parse().ok()
}

fn is_absolute_path(value: &Data) -> bool {
    matches!(value, Data::Bytes(_)) || value.as_str().is_some_and(path::is_absolute)
}

fn is_octal(text: &str) -> bool {
    let significant = text.strip_prefix('0').unwrap_or(text);
    !text.is_empty() && significant.len() <= 4 && text.bytes().all(|byte| matches!(byte, b'0'..=b'7'))
}

fn is_mode(mode: &Data) -> bool {
    let is_clause = |clause: &str| {
        let actions = clause.trim_start_matches(['u', 'g', 'o', 'a']);
        actions.starts_with(['-', '=', '+']) && actions.chars().all(|letter| "-=+rstwxXugo".contains(letter))
    };
    mode.as_str().is_some_and(|mode| mode.split('\n').any(|line| is_octal(line) || line.split(',').all(is_clause)))
}

fn is_source(source: &Data) -> bool {
    let is_url = |(scheme, rest): (&str, &str)| {
        rest.starts_with('/')
            && ["file", "puppet", "http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    };
    is_absolute_path(source) || source.as_str().and_then(|url| url.split_once(':')).is_some_and(is_url)
}

pub(super) fn is_assignment(setting: &Data) -> bool {
    let names_variable = |pair: &[u8]| pair[1] == b'=' && (pair[0].is_ascii_alphanumeric() || pair[0] == b'_');
    setting.as_bytes().is_some_and(|bytes| bytes.windows(2).any(names_variable))
}

fn is_group_name(group: &Data) -> bool {
    group.as_map().is_some()
        || group.as_str().is_some_and(|name| !name.is_empty() && !all_digits(name) && !name.contains(','))
}

fn is_key_file(entry: &Data) -> bool {
    let is_in_home = entry.as_str().is_some_and(|path| path.starts_with("~/") || path.starts_with("%h/"));
    is_in_home || is_absolute_path(entry) || is_one_of(entry, &["true", "false"])
}

fn is_time_range(range: &Data) -> bool {
    let is_time = |time: &str| {
        let mut parts = time.trim().split(':').map(str::parse::<u32>);
        matches!((parts.next(), parts.next()), (Some(Ok(0..24)), None | Some(Ok(0..60))))
    };
    range.as_str().and_then(|text| text.split_once('-')).is_some_and(|(from, to)| is_time(from) && is_time(to))
}

fn is_weekday(day: &Data) -> bool {
    let text = day.scalar_text().unwrap_or_default().to_ascii_lowercase();
    let stems = ["mon", "tue", "tues", "wed", "wednes", "thu", "thurs", "fri", "sat", "satur", "sun"];
    matches!(text.as_bytes(), [b'0'..=b'6']) || stems.contains(&text.strip_suffix("day").unwrap_or(&text))
}

fn is_expiry(expiry: &Data) -> bool {
    let is_date = |date: &str| date.split('-').all(all_digits) && date.split('-').map(str::len).eq([4, 2, 2]);
    expiry.as_str().is_some_and(|text| text == "absent" || is_date(text))
}

/// Digits, then a word whose first letter is the unit. Of several digits alone, Puppet takes the last for a unit.
fn is_quantity(value: &Data, units: &str) -> bool {
    let Some(text) = value.as_str() else { return false };
    let unit = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    unit.len() < text.len()
        && unit.chars().next().map_or(text.len() == 1, |first| units.contains(first.to_ascii_lowercase()))
        && unit.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn is_fragment_order(order: &Data) -> bool {
    order.as_int().is_some() || order.as_str().is_some_and(|text| !text.contains(['/', ':', '\n']))
}
