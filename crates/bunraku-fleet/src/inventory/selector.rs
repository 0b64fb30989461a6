//! Chooses nodes by name, by fact, or by what their catalogs hold.

use super::Facts;
use anyhow::{Context, Result, anyhow, bail, ensure};
use bunraku_catalog::{Catalog, Provenance};
use bunraku_value::text::lowercase;
use bunraku_value::{EcoString, Regexp, Value};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const MOST_ALTERNATIVES: usize = 10_000;

/// A node that can be chosen.
pub trait Candidate: Sync {
    fn name(&self) -> &str;

    fn facts(&self) -> Result<Facts>;
}

/// One term of `--nodes`. A node is chosen when any term matches.
#[derive(Clone, Debug)]
pub struct Selector {
    text: String,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    /// Trying every node costs little, since those that a change cannot reach are skipped.
    Auto,
    Name,
    Globs(Vec<glob::Pattern>),
    Regexp(Regexp),
    Fact {
        path: String,
        value: String,
    },
    Class(EcoString),
    Type(EcoString),
}

/// What selectors need to know of a catalog. All names are in lower case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    classes: Vec<EcoString>,
    types: Vec<EcoString>,
}

impl Contents {
    pub fn of(catalog: &Catalog) -> Self {
        let types: FxHashSet<_> = catalog.resources.iter().map(|resource| &resource.type_name).collect();
        Contents {
            classes: catalog.classes.iter().map(lowercase).collect(),
            types: types.into_iter().map(lowercase).collect(),
        }
    }

    /// In PuppetDB, which other tools ask, a node also has the resources that it exports.
    pub(crate) fn with_exports(mut self, provenance: &Provenance) -> Self {
        let referenced = provenance.exports.keys().filter_map(|reference| reference.split('[').next());
        let stored = provenance.storage.exports.iter().map(|export| export.type_name.as_str());
        self.types.extend(referenced.chain(stored).collect::<FxHashSet<_>>().into_iter().map(plain_name));
        self
    }
}

impl Selector {
    /// Reads terms separated by commas or lines. A comma inside brackets or braces belongs to its pattern.
    pub fn parse_list(list: &str) -> Result<Vec<Selector>> {
        let (mut open, mut is_escaped) = (Vec::new(), false);
        let terms = list.split(|character| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && character == '\\';
            match (open.last(), character) {
                _ if was_escaped => {}
                (Some('['), ']') | (Some('{'), '}') | (Some('('), ')') => drop(open.pop()),
                (Some('['), _) => {}
                (_, '{' | '[' | '(') => open.push(character),
                _ => {}
            }
            matches!(character, ',' | '\n') && open.is_empty() && !was_escaped
        });
        let parse = |text: &str| {
            let test = Test::parse(text).with_context(|| format!("cannot use the selector `{text}`"))?;
            Ok(Selector { text: text.to_owned(), test })
        };
        let selectors = terms.map(str::trim).filter(|term| !term.is_empty()).map(parse).collect::<Result<Vec<_>>>()?;
        ensure!(!selectors.is_empty(), "the list of nodes is empty");
        Ok(selectors)
    }

    /// Keeps the members that any selector matches, or all when there is none. `catalogs` gives the contents of a
    /// member's catalogs, and is called only if a selector needs them.
    pub fn choose<C: Candidate>(
        selectors: &[Selector],
        members: Vec<C>,
        jobs: usize,
        catalogs: impl Fn(&C) -> Vec<Contents> + Sync,
    ) -> Result<Vec<C>> {
        if selectors.is_empty() {
            return Ok(members);
        }
        let verdicts = crate::map_in_parallel(&members, jobs, |member| {
            let contents = std::cell::LazyCell::new(|| catalogs(member));
            selectors.iter().map(|selector| selector.matches(member, || &contents)).collect::<Result<Vec<_>>>()
        });
        let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?;
        for (position, selector) in selectors.iter().enumerate() {
            if !verdicts.iter().any(|verdict| verdict[position]) {
                bail!("no node matches `{}`{}", selector.text, selector.suggestion(&members));
            }
        }
        Ok(members
            .into_iter()
            .zip(verdicts)
            .filter(|(_, verdict)| verdict.contains(&true))
            .map(|pair| pair.0)
            .collect())
    }

    /// Whether a node's name is enough to tell.
    pub(crate) fn goes_by_name(&self) -> bool {
        matches!(self.test, Test::Name | Test::Globs(_) | Test::Regexp(_))
    }

    fn matches<'a>(&self, member: &impl Candidate, contents: impl FnOnce() -> &'a [Contents]) -> Result<bool> {
        Ok(match &self.test {
            Test::Auto => true,
            Test::Name => member.name() == self.text,
            Test::Globs(patterns) => patterns.iter().any(|pattern| pattern.matches(member.name())),
            Test::Regexp(regexp) => regexp.is_match(member.name()).map_err(|error| anyhow!("{error}"))?,
            Test::Fact { path, value } => {
                let facts = member.facts()?.with_trusted(member.name());
                let fact = facts.dig(path).or_else(|| facts.dig(path.strip_prefix("facts.")?));
                fact.is_some_and(|fact| is_spelt(fact, value))
            }
            Test::Class(name) => contents().iter().any(|contents| contents.classes.contains(name)),
            Test::Type(name) => contents().iter().any(|contents| contents.types.contains(name)),
        })
    }

    fn suggestion<C: Candidate>(&self, members: &[C]) -> String {
        let likeness = |member: &C| strsim::jaro_winkler(member.name(), &self.text);
        let nearest = members.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        match nearest {
            Some(member) if matches!(self.test, Test::Name) && likeness(member) > 0.8 => {
                format!("; did you mean `{}`?", member.name())
            }
            _ => String::new(),
        }
    }
}

impl Test {
    fn parse(text: &str) -> Result<Test> {
        let class_under = |namespace: &str, name: &str| match plain_name(name) {
            name if name.starts_with(namespace) => Test::Class(name),
            name => Test::Class(format!("{namespace}{name}").into()),
        };
        Ok(match text.split_once(':') {
            Some(("re", pattern)) => Test::Regexp(Regexp::new(pattern).map_err(|error| anyhow!("{error}"))?),
            Some(("O", role)) => class_under("role::", role),
            Some(("P", profile)) => class_under("profile::", profile),
            Some(("C", class)) => Test::Class(plain_name(class)),
            Some(("R", type_name)) => Test::Type(plain_name(type_name)),
            Some(("F", fact)) => {
                let (path, value) = fact.split_once('=').context("expected F:fact=value")?;
                Test::Fact { path: path.trim().trim_start_matches("::").to_owned(), value: value.trim().to_owned() }
            }
            Some((prefix, _)) => bail!("`{prefix}:` is none of re:, O:, P:, C:, R: and F:"),
            None if text == "auto" => Test::Auto,
            None if text.contains(['*', '?', '[', '{']) => {
                Test::Globs(alternatives(text)?.iter().map(|glob| glob::Pattern::new(glob)).collect::<Result<_, _>>()?)
            }
            None => Test::Name,
        })
    }
}

/// `web{1,2}` as `web1` and `web2`.
fn alternatives(mut text: &str) -> Result<Vec<String>> {
    let mut starts = vec![String::new()];
    while let Some((plain, rest)) = text.split_once('{') {
        let choices;
        (choices, text) = rest.split_once('}').context("a brace is not closed")?;
        ensure!(!choices.contains('{'), "braces cannot be nested");
        ensure!(
            starts.len() * choices.split(',').count() <= MOST_ALTERNATIVES,
            "it stands for over {MOST_ALTERNATIVES} names"
        );
        starts = starts
            .iter()
            .flat_map(|start| choices.split(',').map(move |choice| [start, plain, choice].concat()))
            .collect();
    }
    Ok(starts.into_iter().map(|start| start + text).collect())
}

fn plain_name(name: &str) -> EcoString {
    name.trim_start_matches("::").to_lowercase().into()
}

fn is_spelt(fact: &Value, text: &str) -> bool {
    match fact {
        Value::Str(fact) => fact == text,
        Value::Bool(fact) => text.parse() == Ok(*fact),
        Value::Int(fact) => text.parse() == Ok(*fact),
        Value::Float(fact) => text.parse() == Ok(*fact),
        Value::Array(items) => items.iter().any(|item| is_spelt(item, text)),
        _ => false,
    }
}
