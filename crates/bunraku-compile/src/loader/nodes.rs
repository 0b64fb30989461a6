//! Node definitions, and the choice among them.

use super::{Body, Definition, DefinitionKind};
use crate::source::{Position, SourceId};
use crate::vm::Vm;
use bunraku_syntax::ast::{self, Expr, ExprKind, NodeDefinition, Program};
use bunraku_value::{EcoString, Error, Regexp, Result, bail};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

type Programs = [(SourceId, Arc<Program>)];

/// The node definitions of the main manifest. It is the same for every node of an environment.
#[derive(Default)]
pub struct NodeTable {
    by_name: FxHashMap<EcoString, Entry>,
    patterns: Vec<(Regexp, EcoString)>,
}

struct Entry {
    /// Which of the main manifest's files holds it.
    file: usize,
    code: Arc<NodeDefinition>,
}

pub struct MatchedNode(pub Rc<Definition>);

impl NodeTable {
    /// `None` when the manifest defines no nodes.
    pub fn select(&self, certname: &str, programs: &Programs) -> Result<Option<MatchedNode>> {
        if self.by_name.is_empty() {
            return Ok(None);
        }
        let definition = |name: &str, captures| {
            let entry = self.by_name.get(name)?;
            let (source, body) = (programs.get(entry.file)?.0, Body::Node(entry.code.clone(), captures));
            Some(MatchedNode(Rc::new(Definition::new(
                DefinitionKind::Node,
                name.into(),
                EcoString::new(),
                source,
                body,
            ))))
        };
        for wanted in [certname.to_lowercase().as_str(), "default"] {
            if self.by_name.contains_key(wanted) {
                return Ok(definition(wanted, None));
            }
            for (pattern, name) in &self.patterns {
                if let Some(captures) = pattern.captures(wanted)? {
                    return Ok(definition(name, Some(captures)));
                }
            }
        }
        bail!("Could not find node statement with name 'default' or '{certname}'")
    }

    fn add(&mut self, matcher: &Expr, entry: Entry) -> Result<()> {
        let name: EcoString = match &matcher.kind {
            ExprKind::Regex(source) => {
                let name = name_for_pattern(source);
                self.patterns.push((Regexp::new(source)?, name.clone()));
                name
            }
            ExprKind::Str(name) => name.to_lowercase(),
            _ => "default".into(),
        };
        match self.by_name.insert(name.clone(), entry) {
            Some(first) => bail!("Node '{name}' is already defined (line: {}); cannot redefine", first.code.span.line),
            None => Ok(()),
        }
    }
}

/// The title that Puppet gives the `Node` resource of a pattern.
fn name_for_pattern(source: &str) -> EcoString {
    let kept = |letter: &char| letter.is_ascii_alphanumeric() || "_-:.".contains(*letter);
    let letters: String = source.to_lowercase().chars().filter(kept).collect();
    ["__node_regexp__", letters.trim_start_matches('.')].concat().into()
}

impl<'a> Vm<'a> {
    pub fn node_table(&self, programs: &Programs) -> Result<&'a NodeTable> {
        self.environment.nodes.get_or_init(|| self.build_node_table(programs)).as_ref().map_err(Error::clone)
    }

    fn build_node_table(&self, programs: &Programs) -> Result<NodeTable> {
        let mut table = NodeTable::default();
        for (file, (source, program)) in programs.iter().enumerate() {
            for definition in &program.definitions {
                let ast::Definition::Node(code) = definition else { continue };
                for matcher in &code.matches {
                    let added = table.add(matcher, Entry { file, code: code.clone() });
                    added.map_err(|error| error.at(|| self.locate(Position { source: *source, span: code.span })))?;
                }
            }
        }
        Ok(table)
    }

    pub(super) fn has_node_named(&self, name: &str) -> bool {
        matches!(self.environment.nodes.get(), Some(Ok(table)) if table.by_name.contains_key(name))
    }
}
