//! The options of a run for code review.

use super::operands::{Operands, Version};
use crate::options::Shared;
use anyhow::Result;
use bunraku_fleet::{GerritChange, Repository};
use bunraku_report::Run;

#[derive(clap::Args)]
pub struct Review {
    /// Compare this change's newest patch set, rebased, with its branch; FROM may name the branch
    #[arg(long, value_name = "N", conflicts_with = "to", help_heading = "Code review")]
    gerrit_change: Option<u64>,

    /// The remote, or the URL, that has refs/changes/
    #[arg(long, value_name = "REMOTE", default_value = "origin", help_heading = "Code review")]
    gerrit_remote: String,

    /// The number of the CI job, for build.json
    #[arg(long, value_name = "N", help_heading = "Code review")]
    job_id: Option<u64>,
}

impl Review {
    /// The two sides of the change, if one was named.
    pub fn operands(&self, branch: Option<&str>, shared: &Shared) -> Result<Option<Operands>> {
        let Some(number) = self.gerrit_change else { return Ok(None) };
        let change = GerritChange::fetch(&Repository::open(&shared.repo)?, &self.gerrit_remote, number, branch)?;
        let state = if change.rebased.commit() == change.target.commit() { ", already merged" } else { "" };
        let label = format!("change {number}, patch set {}{state}", change.patch_set);
        let versions = [Version::of_commit(change.target, &change.branch), Version { code: change.rebased, label }];
        Ok(Some(Operands::Code(Box::new(versions))))
    }

    pub fn stamp(&self, run: Run) -> Run {
        Run { job_id: self.job_id, change_id: self.gerrit_change, ..run }
    }
}
