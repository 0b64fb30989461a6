//! The options that tell the two sides of a diff apart.

use crate::options::{self, Shared};
use bunraku_fleet::{FactOverride, Options};
use bunraku_value::PuppetVersion;

#[derive(clap::Args)]
pub struct Sides {
    /// Compile the old side as this version, in place of --puppet-version
    #[arg(long, value_name = "VERSION", value_parser = options::version, help_heading = "One side only")]
    from_puppet_version: Option<PuppetVersion>,

    /// Compile the new side as this version, in place of --puppet-version
    #[arg(long, value_name = "VERSION", value_parser = options::version, help_heading = "One side only")]
    to_puppet_version: Option<PuppetVersion>,

    /// Like --fact, on the old side; also trusted.extensions.NAME and server_facts.NAME
    #[arg(long, value_name = "NAME=VALUE", help_heading = "One side only")]
    from_fact: Vec<FactOverride>,

    /// Likewise, on the new side
    #[arg(long, value_name = "NAME=VALUE", help_heading = "One side only")]
    to_fact: Vec<FactOverride>,

    /// The old side's environment, in place of --environment
    #[arg(long, value_name = "NAME", help_heading = "One side only")]
    from_environment: Option<String>,

    /// The new side's environment, in place of --environment
    #[arg(long, value_name = "NAME", help_heading = "One side only")]
    to_environment: Option<String>,

    /// The old side's classifier, or none, in place of --enc
    #[arg(long, value_name = "COMMAND", help_heading = "One side only")]
    from_enc: Option<String>,

    /// The new side's classifier, or none, in place of --enc
    #[arg(long, value_name = "COMMAND", help_heading = "One side only")]
    to_enc: Option<String>,
}

impl Sides {
    /// How to compile the old side, and the new.
    pub fn options(&self, shared: &Shared) -> (Options, Options) {
        let side = |version: &Option<PuppetVersion>,
                    facts: &[FactOverride],
                    enc: &Option<String>,
                    environment: &Option<String>| {
            let both = shared.compile_options();
            Options {
                puppet_version: version.clone().unwrap_or(both.puppet_version),
                facts: [&both.facts, facts].concat(),
                enc: options::classifier(enc.as_ref().or(shared.enc.as_ref())),
                environment: environment.clone().or(both.environment),
                ..both
            }
        };
        (
            side(&self.from_puppet_version, &self.from_fact, &self.from_enc, &self.from_environment),
            side(&self.to_puppet_version, &self.to_fact, &self.to_enc, &self.to_environment),
        )
    }
}
