//! The entry points: compile a node, or look up a key as that node would.

use crate::identity::Identity;
use crate::loader::{MetadataFaults, NodeTable};
use crate::vm::Vm;
use crate::{Applier, Settings, Shared};
use bunraku_catalog::{Catalog, Provenance};
use bunraku_hiera::{Explanation, Found, Request};
use bunraku_value::{EcoString, Hash, Level, Map, Result};
use bunraku_world::World;
use std::sync::{Arc, OnceLock};

/// One revision of a Puppet environment. Every `World` passed to it must show the same files.
pub struct Environment {
    pub(crate) settings: Settings,
    pub(crate) shared: Arc<Shared>,
    pub(crate) ruby: Arc<bunraku_ruby::Pool>,
    pub(crate) nodes: OnceLock<Result<NodeTable>>,
    pub(crate) metadata_faults: OnceLock<MetadataFaults>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: EcoString,
    pub facts: Hash,
    pub trusted_extensions: Map,
    /// From a node classifier: each class's name, to a hash of its parameters or to `undef`.
    pub classes: Map,
    /// From a node classifier: top-scope variables, which go before facts of the same name.
    pub parameters: Map,
}

#[derive(Debug)]
pub struct Compilation {
    pub catalog: Result<Catalog>,
    pub log: Vec<(Level, String)>,
    /// Of a compile that failed, only the secrets and the named values.
    pub provenance: Provenance,
}

#[derive(Debug)]
pub struct Lookup {
    pub found: Result<Option<Found>>,
    pub explanation: Explanation,
    pub log: Vec<(Level, String)>,
    pub secrets: Vec<EcoString>,
}

impl Environment {
    pub fn new(settings: Settings, shared: Arc<Shared>, ruby: Arc<bunraku_ruby::Pool>) -> Self {
        Environment { settings, shared, ruby, nodes: OnceLock::new(), metadata_faults: OnceLock::new() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn compile(&self, world: &dyn World, node: &Node) -> Compilation {
        self.compile_for(world, node, None)
    }

    /// With an applier, the `Deferred` values of resources are resolved as well.
    pub fn compile_for(&self, world: &dyn World, node: &Node, applier: Option<&Applier>) -> Compilation {
        let (mut vm, outcome) = self.run(world, node, |vm| {
            vm.applier = applier;
            vm.bind_node()?;
            vm.evaluate_manifests()?;
            vm.finish()?;
            if applier.is_some() {
                vm.resolve_parameters()?;
            }
            vm.export()
        });
        let (catalog, provenance) = match outcome {
            Ok((catalog, provenance)) => (Ok(catalog), provenance),
            Err(error) => {
                vm.note_withheld_content();
                (Err(error), Provenance::default())
            }
        };
        let named_values = vm.named_values(catalog.is_err());
        let (log, secrets) = vm.journal.into_log_and_secrets();
        Compilation { catalog, log, provenance: Provenance { secrets, named_values, ..provenance } }
    }

    /// Resolves the `Deferred` values of a catalog that was compiled elsewhere. No manifest is evaluated.
    pub fn resolve_for(&self, world: &dyn World, node: &Node, applier: &Applier, catalog: &Catalog) -> Compilation {
        let (vm, catalog) = self.run(world, node, |vm| {
            vm.applier = Some(applier);
            vm.bind_node()?;
            vm.resolve_catalog(catalog.clone())
        });
        let (log, secrets) = vm.journal.into_log_and_secrets();
        Compilation { catalog, log, provenance: Provenance { secrets, ..Provenance::default() } }
    }

    /// With `after_compile`, the hierarchy also sees the variables that the manifests set.
    pub fn lookup(&self, world: &dyn World, node: &Node, request: &Request, after_compile: bool) -> Lookup {
        let mut explanation = Explanation::default();
        let (vm, found) = self.run(world, node, |vm| {
            vm.bind_node()?;
            if after_compile {
                vm.scope = vm.evaluate_manifests()?;
            }
            let found;
            (found, explanation) = vm.hiera.clone().explain(&mut vm.host(), request);
            found
        });
        let (log, secrets) = vm.journal.into_log_and_secrets();
        Lookup { found, explanation, log, secrets }
    }

    fn run<'a, T>(
        &'a self,
        world: &'a dyn World,
        node: &'a Node,
        mut task: impl FnMut(&mut Vm<'a>) -> Result<T>,
    ) -> (Vm<'a>, Result<T>) {
        let mut attempt = |identity| {
            let mut vm = Vm::new(self, world, node, identity);
            let outcome = self.settings.allowance.enforce(|| task(&mut vm)).map_err(crate::eval::reject_stray_jump);
            let unreported = bunraku_value::types::take_undecided().or(vm.unreported.take());
            (vm, unreported.map_or(outcome, Err))
        };
        // The first attempt must give back its Ruby worker before the second asks for one.
        let loose = Some(attempt(Identity::Loose)).filter(|(vm, _)| vm.identity != Identity::Ambiguous);
        loose.unwrap_or_else(|| attempt(Identity::Exact))
    }
}
