//! The order of a compile: the node's variables, the main manifest, the node's definition, its classes.

use crate::eval::Use;
use crate::resources::ResourceId;
use crate::scope::ScopeId;
use crate::source::{SourceId, file_from_text};
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::Program;
use bunraku_value::{EcoString, Map, Result, Value, bail, eco_format};
use bunraku_world::Kind;
use std::sync::Arc;

impl Vm<'_> {
    /// Sets the top scope's variables, and adds the resources that every catalog has.
    pub fn bind_node(&mut self) -> Result<()> {
        let (node, settings) = (self.node, self.settings);
        let facts = Value::Hash(node.facts.clone());
        let facts = if is_plain(&facts) { facts } else { as_plain_fact(&facts) };
        let environment = Value::Str(settings.environment.clone());

        let top = &mut self.scopes[ScopeId::TOP];
        let given = node.parameters.iter().chain(facts.as_hash().into_iter().flatten()).chain(&settings.server_facts);
        for (name, value) in given {
            let name: Name = if let Value::Str(name) = name { name.clone().into() } else { name.to_string().into() };
            if name != "environment" && top.variables.get(name.borrowed()).is_none() {
                top.assign(name, value.clone())?;
            }
        }
        let mut server_facts = settings.server_facts.clone();
        server_facts.insert("environment".into(), environment.clone());
        let trusted = trusted_facts(&node.name, &node.trusted_extensions);
        let own = [("environment", environment), ("trusted", trusted), ("server_facts", server_facts.into())];
        for (name, value) in own.into_iter().chain(self.applier.is_none().then_some(("facts", facts))) {
            // These names were passed over or refused above.
            _ = top.variables.add(name.into(), value);
        }
        node.classes.keys().try_for_each(|name| self.resources.add_class(&name.to_string()))?;
        self.add_initial_resources()
    }

    /// Evaluates all code. Returns the node's scope, or the top scope when there are no node definitions.
    pub fn evaluate_manifests(&mut self) -> Result<ScopeId> {
        self.environment.check_metadata(self.world.tree())?;
        let programs = self.main_programs()?;
        let nodes = self.node_table(&programs)?;
        self.register_definitions(&programs)?;

        self.enter_scope(ResourceId::MAIN_CLASS, ScopeId::TOP)?;
        for (source, program) in &programs {
            self.within(*source, ScopeId::TOP, |vm| vm.eval_block(&program.body, Use::Discarded))?;
        }

        let scope = match nodes.select(&self.node.name, &programs)? {
            Some(node) => self.evaluate_node(node)?,
            None => ScopeId::TOP,
        };
        self.within(self.source, scope, |vm| vm.declare_classified(&vm.node.classes))?;
        self.evaluate_deferrals()?;
        Ok(scope)
    }

    fn main_programs(&mut self) -> Result<Vec<(SourceId, Arc<Program>)>> {
        let mut files = Vec::new();
        match &self.settings.code {
            Some(code) => files.push(("<command line>".into(), file_from_text(code))),
            None => {
                let mut paths = Vec::new();
                match self.world.kind(&self.settings.manifest) {
                    Some(Kind::Folder) => self.manifests_under(&self.settings.manifest, &mut paths),
                    Some(Kind::File) => paths.push(self.settings.manifest.clone()),
                    None => bail!("The main manifest {} does not exist", self.settings.manifest),
                }
                paths.sort();
                for path in paths {
                    files.extend(self.read(&path)?.map(|file| (path, file)));
                }
            }
        }
        let parse = |(path, file)| {
            let source = self.add_source(path, None, file);
            Ok((source, self.parse_program(source, None)?))
        };
        files.into_iter().map(parse).collect()
    }

    fn manifests_under(&self, folder: &str, paths: &mut Vec<EcoString>) {
        for (name, kind) in self.world.list(folder).iter().filter(|(name, _)| !name.starts_with('.')) {
            match kind {
                Kind::Folder if self.world.is_link(folder, name) => {}
                Kind::Folder => self.manifests_under(&format!("{folder}/{name}"), paths),
                Kind::File if name.ends_with(".pp") => paths.push(eco_format!("{folder}/{name}")),
                Kind::File => {}
            }
        }
    }
}

/// The value of `$trusted`.
pub fn trusted_facts(certname: &str, extensions: &Map) -> Value {
    let (hostname, domain) = certname.split_once('.').map_or((certname, None), |(host, rest)| (host, Some(rest)));
    let entries: [(&str, Value); 6] = [
        ("authenticated", "remote".into()),
        ("certname", certname.into()),
        ("extensions", extensions.clone().into()),
        ("hostname", hostname.into()),
        ("domain", domain.into()),
        ("external", Map::default().into()),
    ];
    entries.into_iter().map(|(name, value)| (name.into(), value)).collect::<Map>().into()
}

fn is_plain(fact: &Value) -> bool {
    match fact {
        Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) | Value::Bytes(_) => true,
        Value::Array(items) => items.iter().all(is_plain),
        Value::Hash(entries) => entries.iter().all(|(key, value)| is_plain(key) && is_plain(value)),
        _ => false,
    }
}

/// Puppet turns every other kind of fact into text, so a null becomes an empty string.
fn as_plain_fact(fact: &Value) -> Value {
    match fact {
        Value::Array(items) => items.iter().map(as_plain_fact).collect::<Vec<_>>().into(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, value)| (as_plain_fact(key), as_plain_fact(value))).collect::<Map>().into()
        }
        plain if is_plain(plain) => plain.clone(),
        other => other.to_string().into(),
    }
}
