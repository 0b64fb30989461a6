//! The catalog while it is being built.

mod arrows;
mod collectors;
mod declare;
mod evaluate;
mod export;
mod exported;
mod finish;
mod overrides;
mod parameter;
mod parameters;
mod table;
mod tags;

pub use collectors::Query;
pub use declare::Declaration;
pub use export::to_data;
pub use overrides::Override;
pub use parameter::Parameter;
pub use parameters::Parameters;
pub use table::{Resource, ResourceId, Resources};

use crate::IndexMap;
use crate::vm::Vm;
use bunraku_value::{EcoString, Result, bail};

/// Puppet's own bound on rounds of collecting and evaluating.
const MAX_ROUNDS: usize = 1000;

/// What the code has asked for that must wait until more of the catalog exists.
#[derive(Default)]
pub struct Deferrals {
    /// Classes and instances of defined types whose bodies have not run.
    bodies: Vec<ResourceId>,
    collectors: Vec<collectors::Collector>,
    /// By type and title, for resources that were not declared yet.
    overrides: IndexMap<(EcoString, EcoString), Vec<Override>>,
    arrows: Vec<arrows::Relationship>,
    imports: exported::Imports,
}

impl Deferrals {
    /// Of the overrides that are yet to be applied, or may be again.
    pub fn amended_parameters(&self) -> impl Iterator<Item = &Parameter> {
        let amendments =
            self.overrides.values().flatten().chain(self.collectors.iter().filter_map(|it| it.amendment()));
        amendments.flat_map(|amendment| &amendment.parameters).map(|parameter| &**parameter)
    }
}

impl Vm<'_> {
    /// Runs collectors and defined types, each of which may give the other more to do.
    pub fn evaluate_deferrals(&mut self) -> Result<()> {
        for _ in 0..=MAX_ROUNDS {
            let collected = self.run_collectors()?;
            if !(self.evaluate_waiting_bodies()? || collected) {
                return Ok(());
            }
        }
        bail!(
            "Defined types still declare more of each other after {MAX_ROUNDS} rounds: is there an endless recursion?"
        )
    }
}
