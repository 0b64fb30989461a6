//! Scopes: where variables and resource defaults live.

use crate::bindings::Bindings;
use crate::loader::{Definition, DefinitionKind};
use crate::resources::{Parameter, ResourceId};
use crate::vm::USUAL_RESOURCE_COUNT;
use bunraku_syntax::{Name, ast};
use bunraku_value::{EcoString, Result, Value, bail};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

const RESERVED: [Name<&str>; 3] = [Name::new("facts"), Name::new("trusted"), Name::new("server_facts")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(u32);

impl ScopeId {
    pub const TOP: ScopeId = ScopeId(0);
}

/// The body of one class, node or instance of a defined type.
pub struct Scope {
    pub definition: Rc<Definition>,
    pub resource: ResourceId,
    /// The scope that declared this one, or the inherited class's. Resource defaults come down this chain.
    pub parent: Option<ScopeId>,
    /// Variables come from the inherited class, or else from the enclosing scope: the node's, or the top one.
    pub inherited: Option<ScopeId>,
    pub enclosing: Option<ScopeId>,
    pub variables: Bindings,
    pub temporaries: Temporaries,
    /// Each with the name of the resource type that it is for.
    pub defaults: Vec<(EcoString, Rc<Parameter>)>,
}

/// What lambdas, function calls and matches lay over a scope's own variables for a while.
#[derive(Default)]
pub struct Temporaries {
    pub locals: Vec<Local>,
    /// Where the innermost block's locals begin.
    block: Option<usize>,
    pub matches: Vec<Vec<Value>>,
}

pub struct Local {
    pub name: Name,
    /// `None` for a parameter that has no value yet.
    pub value: Option<Value>,
}

/// The state to return to when a block ends.
pub struct BlockMark {
    locals: usize,
    block: Option<usize>,
    matches: usize,
}

impl Temporaries {
    pub fn open_block(&mut self) -> BlockMark {
        let mark = BlockMark { locals: self.locals.len(), block: self.block, matches: self.matches.len() };
        self.block = Some(mark.locals);
        mark
    }

    pub fn close_block(&mut self, mark: BlockMark) {
        self.locals.truncate(mark.locals);
        self.matches.truncate(mark.matches);
        self.block = mark.block;
    }

    /// Makes the locals of a new block the declared parameters, in order, followed by the others that were given.
    pub fn bind_by_name<'g>(&mut self, declared: &[ast::Parameter], given: impl Iterator<Item = (&'g Name, Value)>) {
        let start = self.locals.len();
        self.locals.reserve(declared.len() + 2);
        self.locals.extend(declared.iter().map(|parameter| Local { name: parameter.name.clone(), value: None }));
        for (name, value) in given {
            match declared.iter().position(|parameter| parameter.name == *name) {
                Some(index) => self.locals[start + index].value = Some(value),
                None => self.locals.push(Local { name: name.clone(), value: Some(value) }),
            }
        }
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.locals.iter_mut().filter_map(|local| local.value.as_mut())
    }

    /// The innermost block's locals.
    pub fn block_locals(&mut self) -> &mut [Local] {
        let start = self.block.unwrap_or(self.locals.len());
        &mut self.locals[start..]
    }
}

impl Scope {
    /// The inner `None` is a parameter that has no value yet.
    #[inline]
    pub fn own_variable(&self, name: Name<&str>) -> Option<Option<&Value>> {
        match self.temporaries.locals.iter().rfind(|local| local.name == name) {
            Some(local) => Some(local.value.as_ref()),
            None => self.variables.get(name).map(Some),
        }
    }

    /// Sets a variable in the innermost block, or outside blocks in the scope itself.
    pub fn assign(&mut self, name: Name, value: Value) -> Result<()> {
        reject_reserved(&name)?;
        if self.temporaries.block.is_none() {
            return self.variables.add(name, value).or_else(|taken| reassignment(&taken));
        }
        if self.temporaries.block_locals().iter().any(|local| local.name == name) {
            return reassignment(&name);
        }
        self.temporaries.locals.push(Local { name, value: Some(value) });
        Ok(())
    }
}

fn reassignment(name: &str) -> Result<()> {
    bail!("Cannot reassign variable '${name}'")
}

#[inline]
pub fn reject_reserved(name: &Name) -> Result<()> {
    if RESERVED.iter().any(|reserved| reserved == name) {
        bail!("Attempt to assign to a reserved variable name: '{name}'");
    }
    Ok(())
}

#[derive(Default)]
pub struct Scopes {
    all: Vec<Scope>,
    /// The temporaries that calls in progress have set aside.
    pub hidden: Vec<Temporaries>,
    /// Empty, and kept for their room.
    spare_variables: Bindings,
    pub spare_locals: Vec<Local>,
}

impl Scopes {
    pub fn new(main: Rc<Definition>) -> Self {
        let mut scopes = Scopes { all: Vec::with_capacity(USUAL_RESOURCE_COUNT), ..Scopes::default() };
        scopes.add(main, ResourceId::MAIN_CLASS, None, None);
        scopes
    }

    pub fn add(
        &mut self,
        definition: Rc<Definition>,
        resource: ResourceId,
        declared_in: Option<ScopeId>,
        inherited: Option<ScopeId>,
    ) -> ScopeId {
        let parent = inherited.or(declared_in);
        let is_instance = definition.kind == DefinitionKind::Define;
        self.all.push(Scope {
            definition,
            resource,
            parent,
            inherited,
            enclosing: parent.map(|parent| self.global(parent)),
            variables: if is_instance { std::mem::take(&mut self.spare_variables) } else { Bindings::default() },
            temporaries: Temporaries::default(),
            defaults: Vec::new(),
        });
        ScopeId(self.all.len() as u32 - 1)
    }

    /// Ends the variables of a defined type's instance, which nothing can name once its body has run.
    pub fn retire(&mut self, id: ScopeId) {
        self.spare_variables = std::mem::take(&mut self[id].variables);
        self.spare_variables.clear();
    }

    /// The node's scope if `id` is that or lies within it, or else the top scope.
    pub fn global(&self, id: ScopeId) -> ScopeId {
        match self[id].definition.kind {
            DefinitionKind::Node => id,
            _ => self[id].enclosing.unwrap_or(ScopeId::TOP),
        }
    }

    /// The scopes searched for a variable, nearest first.
    pub fn visible_from(&self, id: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self[id]), |scope| scope.inherited.or(scope.enclosing).map(|next| &self[next]))
    }

    /// The chain of declarations that led to `id`, nearest first.
    pub fn ancestry(&self, id: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self[id]), |scope| scope.parent.map(|parent| &self[parent]))
    }

    /// The defaults for a resource type, nearest first.
    pub fn defaults<'s>(&'s self, id: ScopeId, type_name: &'s str) -> impl Iterator<Item = &'s Rc<Parameter>> {
        self.ancestry(id)
            .flat_map(|scope| &scope.defaults)
            .filter_map(move |(for_type, default)| (for_type == type_name).then_some(default))
    }

    pub fn all_defaults(&self) -> impl Iterator<Item = &Parameter> {
        self.all.iter().flat_map(|scope| &scope.defaults).map(|(_, default)| &**default)
    }

    /// The value of every variable there is.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let own =
            self.all.iter_mut().flat_map(|scope| scope.variables.values_mut().chain(scope.temporaries.values_mut()));
        own.chain(self.hidden.iter_mut().flat_map(Temporaries::values_mut))
    }
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.all[id.0 as usize]
    }
}
