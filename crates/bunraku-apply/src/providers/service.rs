//! `service`: through systemd, or through the commands that the resource gives.

use super::{Provider, Query, allow_only, check_name};
use crate::step::{Change, Step};
use crate::system::process::Program;
use crate::values::Parameters;
use anyhow::{Context, Result, anyhow, bail, ensure};
use bunraku_catalog::Resource;
use bunraku_value::Regexp;
use rustix::process::{Pid, Signal};
use std::path::Path;

pub(super) static PROVIDER: Provider = Provider {
    name: "service",
    locators: "provider binary pattern status hasstatus start stop restart hasrestart",
    attributes: "ensure enable",
    variants: &["systemd", "base"],
    validate,
    apply,
    refresh: Some(refresh),
    read,
};

/// Exists if systemd is the running init.
const SYSTEMD_RUNTIME: &str = "/run/systemd/system";

fn validate(resource: &Resource, name: &str, complaints: &mut Vec<String>) {
    check_name(name, complaints);
    allow_only(resource, "enable", &["true", "false", "mask"], complaints);
    if resource.is("provider", "base") && resource.get("enable").is_some() {
        complaints.push("the provider 'base' cannot apply `enable`".into());
    }
}

struct Service<'a> {
    name: &'a str,
    resource: &'a Resource,
}

impl Service<'_> {
    fn systemctl(&self, verb: &str) -> Program {
        Program::tool("systemctl").with([verb, "--", self.name])
    }

    /// Where systemd is not running, a service that says how to start or find it needs no `provider`.
    fn is_base(&self) -> bool {
        let is_described =
            ["start", "binary", "pattern"].iter().any(|attribute| self.resource.get(attribute).is_some());
        self.resource
            .text("provider")
            .map_or(is_described && !Path::new(SYSTEMD_RUNTIME).exists(), |name| name == "base")
    }

    fn own(&self, attribute: &str) -> Option<Program> {
        self.resource.text(attribute).map(Program::shell)
    }

    fn is_running(&self) -> Result<bool> {
        match self.own("status") {
            Some(status) => Ok(status.run()?.code == 0),
            None if self.is_base() || !self.resource.switch("hasstatus", true) => Ok(self.process()?.is_some()),
            None => {
                let ran = self.systemctl("is-active").run()?;
                // 3 and 4 say that the unit is inactive or unknown; 1, that systemd could not be asked.
                ensure!(ran.code != 1, "systemctl is-active failed: {}", ran.output.trim());
                Ok(ran.code == 0)
            }
        }
    }

    /// The first process whose command line matches. Ours, and those above ours, may hold the pattern itself.
    fn process(&self) -> Result<Option<Pid>> {
        let pattern = self.resource.text("pattern").or(self.resource.text("binary")).unwrap_or(self.name);
        let pattern = Regexp::new(pattern).map_err(|error| anyhow!("`pattern`: {error}"))?;
        let parent = |id: &i32| {
            let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
            status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
        };
        let own: Vec<i32> = std::iter::successors(Some(std::process::id() as i32), parent).collect();
        let ids = Path::new("/proc").read_dir()?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        for id in ids.filter(|id| !own.contains(id)) {
            let words = std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
            let line = String::from_utf8_lossy(&words).replace('\0', " ");
            if !line.is_empty() && pattern.is_match(line.trim_end()).map_err(|error| anyhow!("`pattern`: {error}"))? {
                return Ok(Pid::from_raw(id));
            }
        }
        Ok(None)
    }

    /// `true`, `false` or `mask`; `None` for a unit that cannot be enabled.
    fn enabled(&self) -> Result<Option<&'static str>> {
        let ran = self.systemctl("is-enabled").run()?;
        Ok(match ran.output.lines().last().unwrap_or_default().trim() {
            "static" | "indirect" | "generated" | "transient" => None,
            "masked" | "masked-runtime" => Some("mask"),
            _ => Some(if ran.code == 0 { "true" } else { "false" }),
        })
    }

    /// Has systemd read the unit's file again first, if that has changed.
    fn control(&self, verb: &str) -> Result<()> {
        let asking = Program::tool("systemctl").with(["show", "--property=NeedDaemonReload", "--", self.name]);
        if asking.run()?.output.contains("NeedDaemonReload=yes") {
            Program::tool("systemctl").with(["daemon-reload"]).succeed()?;
        }
        self.systemctl(verb).succeed()
    }

    fn start(&self) -> Result<()> {
        match self.own("start") {
            Some(start) => start.succeed(),
            None if self.is_base() => self.own("binary").context("it has neither `start` nor `binary`")?.succeed(),
            None => self.control("start"),
        }
    }

    fn stop(&self) -> Result<()> {
        match self.own("stop") {
            Some(stop) => stop.succeed(),
            None if !self.is_base() => self.control("stop"),
            None => match self.process()? {
                Some(process) => Ok(rustix::process::kill_process(process, Signal::TERM)?),
                None => bail!("it has no `stop`, and no process matches"),
            },
        }
    }

    fn restart(&self) -> Result<()> {
        let has_both = self.resource.get("start").and(self.resource.get("stop")).is_some();
        match self.own("restart") {
            Some(restart) => restart.succeed(),
            None if self.is_base() || !self.resource.switch("hasrestart", !has_both) => {
                self.stop().and_then(|()| self.start())
            }
            None => self.control("restart"),
        }
    }
}

fn state_name(is_running: bool) -> &'static str {
    if is_running { "running" } else { "stopped" }
}

/// `enable` comes first, as a masked unit cannot start.
fn apply(step: &mut Step) -> Result<()> {
    let service = Service { name: step.name(), resource: step.resource };
    if let Some(wanted) = service.resource.word("enable") {
        let current = service.enabled()?.or((wanted == "mask").then_some("true"));
        if let Some(current) = current.filter(|current| *current != wanted && (*current, &*wanted) != ("mask", "false"))
        {
            step.change(Change::new("enable", current, wanted.as_str()), |_| {
                let verbs: &[&str] = match (current, wanted.as_str()) {
                    ("mask", _) => &["unmask", "enable"],
                    (_, "true") => &["enable"],
                    (_, "false") => &["disable"],
                    ("true", _) => &["disable", "mask"],
                    _ => &["mask"],
                };
                verbs.iter().try_for_each(|verb| service.systemctl(verb).succeed())
            })?;
        }
    }
    let Some(should_run) = service.resource.word("ensure").map(|state| state == "running" || state == "true") else {
        return Ok(());
    };
    if service.is_running()? == should_run {
        return Ok(());
    }
    step.is_fresh = should_run;
    let change = Change::new("ensure", state_name(!should_run), state_name(should_run));
    step.change(change, |_| if should_run { service.start() } else { service.stop() })
}

fn refresh(step: &mut Step) -> Result<()> {
    let service = Service { name: step.name(), resource: step.resource };
    if service.is_running()? { service.restart() } else { Ok(()) }
}

fn read(query: &Query) -> Result<Vec<Resource>> {
    let names: Vec<String> = match query.title {
        Some(title) => vec![title.into()],
        None => {
            let units = Program::tool("systemctl")
                .with(["list-unit-files", "--type=service", "--no-legend", "--full"])
                .output()?;
            let names = units.lines().filter_map(|line| line.split_whitespace().next());
            names.filter(|name| name.ends_with(".service") && !name.contains("@.")).map(Into::into).collect()
        }
    };
    let describe = |name: &String| {
        let service = Service { name, resource: query.given };
        let mut state = query.kept(PROVIDER.locators);
        let is_unit = !service.is_base() && ["status", "pattern"].iter().all(|own| query.given.get(own).is_none());
        // In an image or a chroot, a unit is neither running nor stopped.
        if !is_unit || Path::new(SYSTEMD_RUNTIME).exists() {
            state.push(("ensure", state_name(service.is_running()?).into()));
        }
        if is_unit {
            state.extend(service.enabled()?.map(|enabled| ("enable", enabled.into())));
        }
        Ok(query.found(name, state))
    };
    names.iter().map(describe).collect()
}
