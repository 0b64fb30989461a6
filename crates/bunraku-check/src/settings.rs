//! What users can tell the checker.

use crate::{Finding, Rule};
use bunraku_catalog::{capitalize, split_reference};
use bunraku_plan::path;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The agent's, in which `puppet_auth` seeks its default file.
    pub confdir: String,
    pub silences: Vec<Silence>,
    /// These go before the types that we know.
    pub file_editors: Vec<FileEditor>,
    /// The mount points of the server's fileserver.conf. When empty, they are not known.
    pub mounts: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            confdir: "/etc/puppetlabs/puppet".into(),
            silences: Vec::new(),
            file_editors: Vec::new(),
            mounts: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("there is no rule named {name:?}; the nearest is {nearest}")]
    UnknownRule { name: String, nearest: &'static str },
    #[error("write RULE, RULE:Type or RULE:Type[title], where * stands for any text")]
    Silence,
    #[error("write TYPE.PARAMETER, TYPE=/default/file or TYPE.PARAMETER=/default/file")]
    FileEditor,
}

/// `RULE`, `RULE:Type` or `RULE:Type[title]`. `*` stands for any rule, and for any text in a type or title.
#[derive(Clone, Debug, PartialEq)]
pub struct Silence {
    rule: Option<&'static str>,
    type_name: String,
    title: String,
}

impl FromStr for Silence {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let (rule, resource) =
            text.split_once(':').map_or((text.trim(), "*"), |(rule, rest)| (rule.trim(), rest.trim()));
        let (type_name, title) = split_reference(resource).unwrap_or((resource, "*"));
        if rule.contains('[') || !type_name.split("::").all(|part| is_name(&part.replace('*', "_"))) || title.is_empty()
        {
            return Err(SettingsError::Silence);
        }
        let unquoted = ['\'', '"'].iter().find_map(|quote| title.strip_prefix(*quote)?.strip_suffix(*quote));
        Ok(Silence {
            rule: (rule != "*").then(|| Rule::named(rule)).transpose()?.map(|rule| rule.name),
            type_name: type_name.to_ascii_lowercase(),
            title: unquoted.unwrap_or(title).into(),
        })
    }
}

impl Silence {
    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let references = finding.resources.iter().flat_map(|place| [place.resource.as_str(), place.wrapper.as_str()]);
        let mut resources = references.filter_map(split_reference);
        self.rule.is_none_or(|rule| rule == finding.rule)
            && resources.any(|(type_name, title)| {
                matches_stars(&self.type_name, &type_name.to_ascii_lowercase()) && matches_stars(&self.title, title)
            })
    }
}

/// Only `*` is special, as an exec's title is often full of brackets and question marks.
fn matches_stars(pattern: &str, text: &str) -> bool {
    let Some((first, later)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = later.rsplit_once('*').unwrap_or(("", later));
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|between| middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// A type that edits a file: the parameter that names it, the file that it edits otherwise, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct FileEditor {
    pub(crate) type_name: String,
    pub(crate) parameter: Option<String>,
    pub(crate) default: Option<String>,
}

impl FromStr for FileEditor {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let (attribute, default) =
            text.split_once('=').map_or((text, None), |(left, right)| (left, Some(right.trim())));
        let (type_name, parameter) =
            attribute.trim().split_once('.').map_or((attribute.trim(), None), |(left, right)| (left, Some(right)));
        let is_valid = is_name(type_name)
            && parameter.is_none_or(is_name)
            && default.is_none_or(path::is_absolute)
            && parameter.or(default).is_some();
        let editor = FileEditor {
            type_name: capitalize(type_name).into(),
            parameter: parameter.map(Into::into),
            default: default.map(Into::into),
        };
        is_valid.then_some(editor).ok_or(SettingsError::FileEditor)
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
