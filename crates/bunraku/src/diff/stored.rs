//! Compares the catalogs that PuppetDB holds with those of the code.

use super::code::Rendered;
use super::operands::Version;
use super::turns::Turn;
use super::{Arguments, others};
use anyhow::{Context, Result, ensure};
use bunraku_catalog::Catalog;
use bunraku_fleet::{Exchange, Exported, Member, Options, Outcome, PuppetDb, Side};
use bunraku_report::{Engine, Node, Reviewer, Run};
use std::collections::BTreeSet;

/// `trusted` is the code whose settings count.
pub fn review([trusted, new]: &[Version; 2], arguments: &Arguments, reviewer: &Reviewer) -> Result<Run> {
    let shared = &arguments.shared;
    let access = shared.puppetdb(&trusted.code);
    let puppetdb = access.required()?;
    let options = Options { exported: access.exported()?, ..arguments.sides.options(shared).1 };
    ensure!(
        !matches!(options.exported, Exported::Off),
        "PuppetDB's catalogs hold exported and collected resources, so --from-puppetdb does not go with --exported off"
    );
    arguments.turns.record_setup(&[(&new.code, &options)], reviewer);
    shared.with_run(|run| {
        let side = Side::open(run, &new.code, &options, "new")?;
        let fleet = shared.members(&[side.root().to_owned()], &access, &arguments.selection)?;
        let exchange = shared.exchange(&side, &fleet, &Exchange::default())?;
        let members = arguments.selection.choose(fleet.clone(), &[&side], shared.jobs())?;
        let members = others::with_unsupported(&members, &fleet, &[&exchange]);
        let deployed = Options { exported: Exported::PuppetDb(puppetdb.clone()), ..arguments.sides.options(shared).0 };
        let deployed = trusted.code.commit().map(|_| Side::open(run, &trusted.code, &deployed, "old")).transpose();
        let deployed = deployed.context("on the default branch, which tells what is secret in the stored catalogs")?;
        let review =
            |member: &Member, turn: &Turn| review_node(member, puppetdb, &side, deployed.as_ref(), reviewer, turn);
        let taken = arguments.turns.take(&members, |member| &member.name, reviewer, shared.jobs(), review)?;
        if options.exported.is_fleet() {
            others::learn_secrets([&side; 2], &fleet, &taken.compared, reviewer, shared.jobs());
        }
        let notices = side.notices().iter().cloned().chain(others::without_catalog([&exchange])).collect();
        let puppet_version = options.puppet_version.to_string();
        Ok(Run { from: "PuppetDB".to_owned(), to: new.label.clone(), puppet_version, notices, ..Run::default() })
    })
}

/// PuppetDB does not say which texts are secret. The code that was most likely `deployed` does.
fn review_node(
    member: &Member,
    puppetdb: &PuppetDb,
    side: &Side,
    deployed: Option<&Side>,
    reviewer: &Reviewer,
    turn: &Turn,
) -> Result<()> {
    let node = member.load();
    let mut old = match puppetdb.catalog(&member.name) {
        Ok(found) => found.ok_or_else(|| "PuppetDB has no catalog for this node.".to_owned()),
        Err(error) => Err(format!("Could not fetch the stored catalog: {error:#}")),
    };
    let (mut new, engine) = side.outcome_by_any_engine(&node);
    // What PuppetDB would store lacks the `Sensitive` parameters, which tell what is secret too.
    let whole = new.catalog.as_ref().ok().filter(|_| deployed.is_some()).cloned();
    if let Ok(old) = &mut old {
        make_comparable(old, &mut new);
    }
    let engine = match (side.engine(), engine) {
        (_, bunraku_fleet::Engine::Native) => Engine::Native,
        (bunraku_fleet::Engine::Native, _) => Engine::Fallback,
        _ => Engine::Puppet,
    };
    let old = old
        .as_ref()
        .map_or_else(|reason| bunraku_report::Outcome::Unavailable(reason), bunraku_report::Outcome::Catalog);
    let (rendered, addresses) = (Rendered::new(&new), node.facts().map(|facts| facts.addresses()).unwrap_or_default());
    let old = bunraku_report::Side::bare(old);
    let counts = turn.add(&Node { name: &member.name, addresses: &addresses, engine, old, new: rendered.on(side) })?;
    if let Some(deployed) = deployed.filter(|_| counts).map(|deployed| deployed.outcome_by_any_engine(&node).0) {
        reviewer.add_outsider([others::secret_sources(&deployed), (whole.as_ref(), Some(&new.provenance))]);
    }
    Ok(())
}

/// Makes the new catalog what PuppetDB would hold. There, an export that the node collects itself looks like any other,
/// although it changes the host; so it loses its mark on both sides.
fn make_comparable(old: &mut Catalog, Outcome { catalog, provenance, .. }: &mut Outcome) {
    let Ok(new) = catalog else { return };
    let applied: BTreeSet<_> =
        new.resources.iter().filter(|resource| resource.exported).map(ToString::to_string).collect();
    *new = bunraku_query::as_stored(new, provenance);
    provenance.parameter_lines = Default::default();
    for resource in old.resources.iter_mut().chain(&mut new.resources).filter(|resource| resource.exported) {
        resource.exported = !applied.contains(&resource.to_string());
    }
}
