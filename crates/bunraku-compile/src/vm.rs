//! The state of one node's compile. Other modules add its methods, each for its own job.

use crate::eval::Rendering;
use crate::hosts::Backends;
use crate::identity::{Identity, Mutations};
use crate::journal::Journal;
use crate::loader::Loaded;
use crate::resources::{Deferrals, Resources};
use crate::scope::{ScopeId, Scopes};
use crate::sharing::Sharing;
use crate::source::{Position, Source, SourceId};
use crate::{Environment, Node, Settings};
use bunraku_syntax::ast::Span;
use bunraku_value::limits::{self, Scale};
use bunraku_value::{Error, Result, bail};
use bunraku_world::World;
use std::rc::Rc;

/// Functions, classes and templates within each other. Puppet's own stack ends sooner.
const MAX_DEPTH: usize = 1000;
/// How often lambdas, and all of those, may be entered.
const MAX_ENTRIES: u32 = 20_000_000;
/// Room for these costs nothing until it is used, and spares most compiles the copying as they grow.
pub const USUAL_RESOURCE_COUNT: usize = 4096;
const STACK_RESERVE: usize = 2 << 20;
const STACK_SEGMENT: usize = 16 << 20;

pub struct Vm<'a> {
    pub environment: &'a Environment,
    pub settings: &'a Settings,
    pub world: &'a dyn World,
    pub node: &'a Node,
    pub applier: Option<&'a crate::Applier<'a>>,
    pub hiera: Rc<bunraku_hiera::Session>,
    pub ruby: Rc<bunraku_ruby::Session>,

    pub sources: Vec<Source>,
    pub loaded: Loaded,
    pub scopes: Scopes,
    pub resources: Resources,
    pub deferrals: Deferrals,
    pub backends: Backends,
    pub journal: Journal,
    pub annotations: bunraku_functions::Annotations,
    pub identity: Identity,
    pub sharing: Sharing,
    pub mutations: Mutations,

    /// Where the code being evaluated is written, and the scope it runs in.
    pub source: SourceId,
    pub scope: ScopeId,
    /// The function calls in progress, outermost first.
    pub calls: Vec<Position>,
    /// The output of the innermost EPP template in progress.
    pub rendering: Rendering,
    /// How many ERB templates are in progress.
    pub open_templates: usize,
    /// Empty, and kept for its room.
    pub spare_text: String,
    /// An error that arose where it could not be returned.
    pub unreported: Option<Error>,
    pub scale: Scale,
    /// Of the parameters that are in the catalog so far.
    pub written_bytes: usize,
    entries: u32,
    depth: usize,
}

impl<'a> Vm<'a> {
    pub fn new(environment: &'a Environment, world: &'a dyn World, node: &'a Node, identity: Identity) -> Self {
        let settings = &environment.settings;
        let loaded = Loaded::default();
        let mut vm = Vm {
            environment,
            settings,
            world,
            node,
            hiera: Rc::new(bunraku_hiera::Session::new(environment.shared.hiera().clone(), settings.hiera())),
            ruby: Rc::new(bunraku_ruby::Session::new(environment.ruby.clone())),
            sources: Vec::new(),
            scopes: Scopes::new(loaded.main.clone()),
            loaded,
            resources: Resources::with_capacity(USUAL_RESOURCE_COUNT),
            deferrals: Deferrals::default(),
            backends: Backends::default(),
            journal: Journal::default(),
            annotations: Default::default(),
            identity,
            sharing: Sharing::default(),
            mutations: Mutations::default(),
            source: SourceId::default(),
            scope: ScopeId::TOP,
            applier: None,
            calls: Vec::new(),
            rendering: Rendering::default(),
            open_templates: 0,
            spare_text: String::new(),
            unreported: None,
            scale: Scale::default(),
            written_bytes: 0,
            entries: 0,
            depth: 0,
        };
        vm.add_source(settings.manifest.clone(), None, crate::source::file_from_text(""));
        vm
    }

    /// Runs code from another file or in another scope, and comes back.
    pub fn within<T>(
        &mut self,
        source: SourceId,
        scope: ScopeId,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            bail!("Calls, classes and templates are nested more than {MAX_DEPTH} deep: is there an endless recursion?");
        }
        if self.entries == MAX_ENTRIES {
            return Err(Error::runaway(format!("The compile reached its limit of {MAX_ENTRIES} calls and loop steps")));
        }
        self.entries += 1;
        limits::count_step()?;
        let outer = (self.source, self.scope);
        (self.source, self.scope) = (source, scope);
        self.depth += 1;
        let result = stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || run(self));
        self.depth -= 1;
        (self.source, self.scope) = outer;
        result
    }

    /// Locates an error in the current file, unless it has a place already.
    #[cold]
    pub fn at(&self, error: Error, span: Span) -> Error {
        error.at(|| self.locate(self.position(span)))
    }

    #[cold]
    pub fn at_position(&self, error: Error, position: Option<Position>) -> Error {
        match position {
            Some(position) => error.at(|| self.locate(position)),
            None => error,
        }
    }

    #[cold]
    pub fn fail<T>(&self, span: Span, message: impl Into<String>) -> Result<T> {
        Err(self.at(Error::failed(message), span))
    }

    /// A warning in Puppet 7, and an error in Puppet 8.
    pub fn frown(&mut self, position: Option<Position>, message: String) -> Result<()> {
        if self.settings.is_strict() {
            return Err(self.at_position(Error::failed(message), position));
        }
        self.warn(position, message);
        Ok(())
    }
}
