//! Rules that keep chosen changes out of a report.

use bunraku_catalog::Resource;
use serde::Deserialize;
use std::fmt;
use std::str::FromStr;

/// `Type`, `Type[title]`, either with `.parameter` after it, `tag:name`, or `order`. `*` and `?` are wildcards.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct IgnoreRule {
    text: String,
    subject: Subject,
}

#[derive(Clone, Debug, PartialEq)]
enum Subject {
    Order,
    Tag(String),
    Resource { type_name: String, title: String, parameter: Option<String> },
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not an ignore rule; write Type, Type[title], Type.parameter, Type[title].parameter, tag:name or order"
)]
pub struct IgnoreRuleError(String);

impl FromStr for IgnoreRule {
    type Err = IgnoreRuleError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let subject = parse(text.trim()).ok_or_else(|| IgnoreRuleError(text.to_owned()))?;
        Ok(IgnoreRule { text: text.trim().to_owned(), subject })
    }
}

impl TryFrom<String> for IgnoreRule {
    type Error = IgnoreRuleError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for IgnoreRule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn parse(text: &str) -> Option<Subject> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-*?".contains(c));
    if text == "order" {
        return Some(Subject::Order);
    }
    if let Some(tag) = text.strip_prefix("tag:").filter(|tag| !tag.starts_with(':')) {
        return (!tag.is_empty()).then(|| Subject::Tag(tag.to_lowercase()));
    }
    let (type_name, title, rest) = match text.split_once('[') {
        Some((type_name, rest)) => rest.rsplit_once(']').map(|(title, rest)| (type_name, title, rest))?,
        None => text.find('.').map_or((text, "*", ""), |dot| (&text[..dot], "*", &text[dot..])),
    };
    let unquoted = ['\'', '"'].iter().find_map(|quote| title.strip_prefix(*quote)?.strip_suffix(*quote));
    let parameter = match rest {
        "" => None,
        _ => Some(rest.strip_prefix('.').filter(|name| is_name(name))?.to_owned()),
    };
    (type_name.split("::").all(is_name) && !title.is_empty()).then(|| Subject::Resource {
        type_name: type_name.to_lowercase(),
        title: unquoted.unwrap_or(title).to_owned(),
        parameter,
    })
}

impl IgnoreRule {
    pub(crate) fn hides_order(&self) -> bool {
        self.subject == Subject::Order
    }

    /// Whether the rule hides that parameter of the resource or, given none, the whole resource.
    pub(crate) fn hides(&self, resource: &Resource, name: Option<&str>) -> bool {
        match &self.subject {
            Subject::Order => false,
            Subject::Tag(tag) => {
                let declared = resource.get("tag").into_iter().flat_map(|tags| tags.strings());
                resource.tags.iter().chain(declared).any(|own| glob(tag, &own.to_lowercase()))
            }
            Subject::Resource { type_name, title, parameter } => {
                parameter.as_ref().is_none_or(|pattern| name.is_some_and(|name| glob(pattern, name)))
                    && glob(type_name, &resource.type_name.to_lowercase())
                    && match resource.type_name.as_str() {
                        "Class" => glob(&title.to_lowercase(), &resource.title.to_lowercase()),
                        _ => glob(title, &resource.title),
                    }
            }
        }
    }
}

fn glob(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut last_star = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            last_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (wanted, text.next(), &mut last_star) {
            (None, None, _) => return true,
            (Some(wanted), Some(found), _) if wanted == found || wanted == '?' => {}
            (_, Some(_), Some((after_star, swallowed))) => {
                swallowed.next();
                (pattern, text) = (after_star.clone(), swallowed.clone());
            }
            _ => return false,
        }
    }
}
