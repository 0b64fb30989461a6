//! One run: walks the plan's sequence, and carries refreshes and failures along its links.

use crate::providers::Provider;
use crate::report::{ResourceReport, Status};
use crate::step::Step;
use crate::system::accounts::Accounts;
use crate::{Level, Log, Report, Settings, order, refusal, secrets};
use bunraku_catalog::{Catalog, Provenance, capitalize};
use bunraku_plan::{Plan, Role, Vertex};
use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

/// Applies the catalog, or refuses all of it. Its `Deferred` values must have been resolved.
pub fn apply(mut catalog: Catalog, provenance: &Provenance, settings: &Settings, log: &mut Log) -> Report {
    let started = Instant::now();
    log.hide(secrets::unwrap_all(&mut catalog).iter().map(String::as_str));
    let plan = Plan::new(&catalog, Some(provenance));
    if refusal::refuses(&plan, settings, log) {
        log.say(Level::Error, "", "Failed to apply catalog: nothing was changed");
        return Report::refused();
    }
    let is_stage = |id: usize| plan.resource(id).type_name == "Stage";
    let mut transaction = Transaction {
        plan: &plan,
        settings,
        log,
        accounts: Accounts::default(),
        stages: catalog
            .edges
            .iter()
            .filter(|edge| is_stage(edge.source))
            .map(|edge| (edge.target, edge.source))
            .collect(),
        inboxes: vec![Signal::default(); plan.graph().capacity()],
        blamed: BTreeSet::new(),
        report: Report::default(),
    };
    plan.orphans().for_each(|fragment| transaction.warn_of_orphan(fragment));
    order::sequence(&plan).into_iter().for_each(|vertex| transaction.visit(vertex));
    let report = transaction.report;
    log.say(Level::Notice, "", &format!("Applied catalog in {:.2} seconds", started.elapsed().as_secs_f64()));
    report
}

/// What passes from one vertex to those that follow it.
#[derive(Clone, Default)]
struct Signal {
    events: usize,
    /// How many of the events really happened.
    real: usize,
    failed: BTreeSet<usize>,
}

struct Transaction<'a, 'log> {
    plan: &'a Plan<'a>,
    settings: &'a Settings,
    log: &'a mut Log<'log>,
    accounts: Accounts,
    /// Each class's stage.
    stages: HashMap<usize, usize>,
    inboxes: Vec<Signal>,
    /// The failures that were already named as the reason for a skip.
    blamed: BTreeSet<usize>,
    report: Report,
}

impl Transaction<'_, '_> {
    fn warn_of_orphan(&mut self, id: usize) {
        let fragment = self.plan.resource(id);
        let sought = match fragment.text("target") {
            Some(target) => format!("path or title '{target}'"),
            None => "this fragment's tag".into(),
        };
        let message = format!("Target Concat_file with {sought} not found in the catalog");
        let source = format!("{}/{fragment}", self.container_path(id));
        self.log.say(Level::Warning, &source, &message);
    }

    fn visit(&mut self, vertex: Vertex) {
        let id = vertex.resource();
        let received = std::mem::take(&mut self.inboxes[vertex.index()]);
        let resource = self.plan.resource(id);
        let sent = match (self.plan.role(id), Provider::of(&resource.type_name)) {
            (Role::Managed, Some(provider)) if self.settings.selects(resource) => self.evaluate(id, provider, received),
            (Role::Container | Role::Marker, _) if received.failed.is_empty() => {
                Signal { events: received.events.min(1), real: received.real.min(1), ..received }
            }
            _ => Signal { failed: received.failed, ..Signal::default() },
        };
        for link in order::links_from(self.plan, vertex) {
            let inbox = &mut self.inboxes[link.to.index()];
            inbox.failed.extend(&sent.failed);
            if link.refreshes {
                inbox.events += sent.events;
                inbox.real += sent.real;
            }
        }
    }

    fn evaluate(&mut self, id: usize, provider: &Provider, received: Signal) -> Signal {
        let resource = self.plan.resource(id);
        let container = self.container_path(id);
        let mut step = Step {
            plan: self.plan,
            id,
            resource,
            settings: self.settings,
            accounts: &self.accounts,
            log: self.log,
            noop: self.settings.noop || self.plan.is_noop(id),
            source: format!("{container}/{resource}"),
            container,
            events: Vec::new(),
            is_fresh: false,
        };
        let skipped = !received.failed.is_empty();
        let mut refreshed = false;
        if skipped {
            for failed in received.failed.iter().filter(|failed| self.blamed.insert(**failed)) {
                step.say(Level::Notice, &format!("Dependency {} has failures: true", self.plan.resource(*failed)));
            }
            step.say(Level::Warning, "Skipping because of failed dependencies");
        } else {
            let outcome = (provider.apply)(&mut step);
            step.conclude("Could not evaluate", outcome);
            refreshed = refresh(&mut step, provider, &received);
        }
        let report = ResourceReport {
            resource: step.log.masked(&resource.to_string()),
            file: resource.file.as_ref().map(Into::into),
            line: resource.line,
            skipped,
            refreshed,
            events: step.events,
        };
        // Any change but a file's may have added or renumbered accounts.
        if report.has(Status::Success) && (resource.type_name != "File" || resource.title.starts_with("/etc/")) {
            self.accounts.forget();
        }
        let real = report.events.iter().filter(|event| event.status == Status::Success).count();
        let mut sent = Signal { events: report.events.len(), real, failed: received.failed };
        sent.failed.extend(report.has(Status::Failure).then_some(id));
        self.report.resources.push(report);
        sent
    }

    /// Such as `/Stage[main]/Apache/Apache::Vhost[www]`.
    fn container_path(&self, id: usize) -> String {
        let mut path = String::new();
        for ancestor in self.plan.ancestors(id) {
            let container = self.plan.resource(ancestor);
            if container.type_name == "Class" {
                let stage = self.stages.get(&ancestor).map_or("main", |stage| &self.plan.resource(*stage).title);
                return format!("/Stage[{stage}]/{}{path}", capitalize(&container.title));
            }
            path = format!("/{container}{path}");
        }
        path
    }
}

/// Tells whether the resource was really refreshed.
fn refresh(step: &mut Step, provider: &Provider, received: &Signal) -> bool {
    let Some(refresh) = provider.refresh.filter(|_| received.events > 0 && !step.is_fresh) else { return false };
    let source = step.source.clone();
    let cause = format!("'refresh' from {} event{}", received.events, if received.events == 1 { "" } else { "s" });
    if step.noop || received.real == 0 {
        step.record(Status::Noop, &source, &format!("Would have triggered {cause}"));
        return false;
    }
    let outcome = refresh(step);
    let refreshed = outcome.is_ok();
    step.conclude("Failed to call refresh", outcome);
    if refreshed {
        step.record(Status::Success, &source, &format!("Triggered {cause}"));
    }
    refreshed
}
