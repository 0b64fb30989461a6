//! `package`: through apt, or through dpkg from a file.

use super::{Provider, Query, allow_only, check_name};
use crate::step::{Change, Step};
use crate::system::process::Program;
use crate::values::{Parameters, words};
use anyhow::{Context, Result, ensure};
use bunraku_catalog::{Data, Resource};

pub(super) static PROVIDER: Provider = Provider {
    name: "package",
    locators: "provider",
    attributes: "ensure source mark configfiles responsefile install_options uninstall_options allow_virtual
                 reinstall_on_refresh",
    variants: &["apt", "dpkg"],
    validate,
    apply,
    refresh: Some(refresh),
    read,
};

fn validate(resource: &Resource, name: &str, complaints: &mut Vec<String>) {
    check_name(name, complaints);
    allow_only(resource, "mark", &["hold", "none"], complaints);
    // dpkg would take a pattern for many packages.
    if name.contains(['*', '?', '[', '\\']) {
        complaints.push("its name is a pattern".into());
    }
    if resource.word("ensure").is_some_and(|version| version.contains(['<', '>', '=', ' '])) {
        complaints.push("cannot apply a range of versions".into());
    }
    let is_removed = resource.is("ensure", "absent") || resource.is("ensure", "purged");
    if resource.is("provider", "dpkg") && !is_removed && resource.get("source").is_none() {
        complaints.push("the provider 'dpkg' needs a `source`".into());
    }
}

/// What dpkg knows of a package.
struct Record {
    name: String,
    is_held: bool,
    status: String,
    version: String,
    provides: String,
}

impl Record {
    fn all(name: Option<&str>) -> Result<Vec<Record>> {
        let format =
            "--showformat=${binary:Package}\t${db:Status-Want}\t${db:Status-Status}\t${Version}\t${Provides}\n";
        let ran = Program::tool("dpkg-query").with(["--show", format, "--"]).with(name).run()?;
        ensure!(ran.code <= 1, "dpkg-query returned {}: {}", ran.code, ran.output.trim());
        let parse = |line: &str| {
            let [name, want, status, version, provides] =
                line.split('\t').map(String::from).collect::<Vec<_>>().try_into().ok()?;
            Some(Record { name, is_held: want == "hold", status, version, provides })
        };
        Ok(ran.output.lines().filter_map(parse).filter(|record| record.status != "not-installed").collect())
    }

    fn of(name: &str) -> Result<Option<Record>> {
        Ok(Record::all(Some(name))?.into_iter().max_by_key(Record::is_installed))
    }

    fn is_installed(&self) -> bool {
        matches!(&*self.status, "installed" | "triggers-pending" | "triggers-awaited")
    }

    fn state(&self) -> &str {
        if self.is_installed() { &self.version } else { "absent" }
    }

    fn provides(&self, name: &str) -> bool {
        self.is_installed() && self.provides.split(',').any(|item| item.split_whitespace().next() == Some(name))
    }
}

struct Package<'a> {
    name: &'a str,
    resource: &'a Resource,
}

impl Package<'_> {
    fn tool(&self, name: &str) -> Program {
        let mut program = Program::tool(name);
        program.command.env("DEBIAN_FRONTEND", "noninteractive");
        program.command.env("APT_LISTBUGS_FRONTEND", "none").env("APT_LISTCHANGES_FRONTEND", "none");
        program
    }

    fn is_dpkg(&self) -> bool {
        self.resource.is("provider", "dpkg")
    }

    fn options(&self, attribute: &str) -> Vec<String> {
        let spell = |option: &Data| match option {
            Data::Map(entries) => {
                entries.iter().map(|(key, value)| format!("{key}={}", words(value).concat())).collect()
            }
            other => words(other),
        };
        self.resource.get(attribute).into_iter().flat_map(Data::flattened).flat_map(spell).collect()
    }

    fn latest(&self) -> Result<Option<String>> {
        if let Some(source) = self.resource.text("source") {
            return Ok(Some(self.tool("dpkg-deb").with(["--field", "--", source, "Version"]).output()?.trim().into()));
        }
        let policy = self.tool("apt-cache").with(["policy", "--", self.name]).output()?;
        let candidate = policy.lines().find_map(|line| line.trim().strip_prefix("Candidate: "));
        Ok(candidate.filter(|version| *version != "(none)").map(Into::into))
    }

    fn install(&self, version: Option<&str>, extra: Option<&str>) -> Result<()> {
        if let Some(answers) = self.resource.text("responsefile") {
            self.tool("debconf-set-selections").with([answers]).succeed()?;
        }
        let conflicts = if self.resource.is("configfiles", "replace") { "--force-confnew" } else { "--force-confold" };
        let source = self.resource.word("source");
        let options = self.options("install_options");
        if self.is_dpkg() {
            return self.tool("dpkg").with([conflicts]).with(options).with(["--install", "--"]).with(source).succeed();
        }
        let wanted = source.or(version.map(|version| format!("{}={version}", self.name))).unwrap_or(self.name.into());
        let apt = self
            .apt()
            .with(["-o", &format!("DPkg::Options::={conflicts}")])
            .with(version.map(|_| "--allow-downgrades"));
        apt.with(extra).with(options).with(["install", "--", &wanted]).succeed()
    }

    /// Without `Pattern-Only`, apt reads an unknown name that has a dot as a regular expression.
    fn apt(&self) -> Program {
        self.tool("apt-get").with(["-q", "-y", "--allow-change-held-packages", "-o", "APT::Cmd::Pattern-Only=true"])
    }

    fn remove(&self, verb: &str) -> Result<()> {
        let (tool, verb) =
            if self.is_dpkg() { (self.tool("dpkg"), format!("--{verb}")) } else { (self.apt(), verb.into()) };
        tool.with(self.options("uninstall_options")).with([&verb, "--", self.name]).succeed()
    }

    fn set_hold(&self, is_held: bool) -> Result<()> {
        let selection = format!("{} {}\n", self.name, if is_held { "hold" } else { "install" });
        self.tool("dpkg").with(["--set-selections"]).reading(selection).succeed()
    }
}

fn apply(step: &mut Step) -> Result<()> {
    let package = Package { name: step.name(), resource: step.resource };
    let record = Record::of(package.name)?;
    let current = record.as_ref().map_or("purged", Record::state);
    let is_installed = record.as_ref().is_some_and(Record::is_installed);
    let declared = package.resource.word("ensure").unwrap_or("present".into());
    let version = match declared.as_str() {
        "absent" if record.as_ref().is_none_or(|record| record.status == "config-files") => return Ok(()),
        "purged" if record.is_none() => return Ok(()),
        "absent" => return step.change(Change::ensure("present", "absent"), |_| package.remove("remove")),
        "purged" => {
            return step.change(Change::new("ensure", current, "purged").saying("purged"), |_| package.remove("purge"));
        }
        "present" | "installed" => None,
        "latest" if is_installed => package.latest()?,
        "latest" => None,
        version => Some(version.to_owned()),
    };
    let is_in_place = match &version {
        Some(version) => package.resource.words("ensure").iter().chain([version]).any(|accepted| accepted == current),
        None if !is_installed && package.resource.switch("allow_virtual", false) => {
            Record::all(None)?.iter().any(|other| other.provides(package.name))
        }
        None => is_installed,
    };
    let was_held = record.as_ref().is_some_and(|record| record.is_held);
    let should_hold = package.resource.word("mark").map_or(was_held, |mark| mark == "hold");
    if !is_in_place {
        let change = Change::new("ensure", current, version.as_deref().unwrap_or(&declared));
        step.is_fresh = package.resource.switch("reinstall_on_refresh", false);
        step.change(if is_installed { change } else { change.saying("created") }, |_| {
            package.install(version.as_deref(), None)?;
            if should_hold || was_held { package.set_hold(should_hold) } else { Ok(()) }
        })
    } else if should_hold != was_held {
        let [from, to] = [was_held, should_hold].map(|is_held| if is_held { "hold" } else { "none" });
        step.change(Change::new("mark", from, to), |_| package.set_hold(should_hold))
    } else {
        Ok(())
    }
}

fn refresh(step: &mut Step) -> Result<()> {
    let package = Package { name: step.name(), resource: step.resource };
    if !package.resource.switch("reinstall_on_refresh", false) {
        return Ok(());
    }
    match Record::of(package.name)?.filter(Record::is_installed) {
        Some(record) => package.install(Some(&record.version), Some("--reinstall")).context("cannot reinstall it"),
        None => Ok(()),
    }
}

fn read(query: &Query) -> Result<Vec<Resource>> {
    let records = match query.title {
        Some(title) => Record::of(title)?.into_iter().collect(),
        None => Record::all(None)?,
    };
    let describe = |record: &Record| {
        let mark = (record.is_held && record.is_installed()).then(|| ("mark", "hold".into()));
        query.found(query.title.unwrap_or(&record.name), [("ensure", record.state().into())].into_iter().chain(mark))
    };
    Ok(query.or_absent(records.iter().map(describe).collect()))
}
