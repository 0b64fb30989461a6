//! What Linux enforces: Landlock for files and signals, seccomp for the network, and no capabilities for root.

use crate::Policy;
use landlock::{
    ABI, Access, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};
use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit};
use rustix::thread::{self, CapabilitySet, CapabilitySets};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use std::error::Error;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// An older kernel enforces the part of this that it knows.
const NEWEST: ABI = ABI::V9;

/// In bytes: of a program's memory, and of a file that it writes.
const SIZES: [(Resource, u64); 2] = [(Resource::Data, 4 << 30), (Resource::Fsize, 1 << 30)];

/// The sockets through which the C library looks up accounts.
const ACCOUNT_SERVICES: [&str; 2] = ["/run/systemd/userdb", "/var/lib/sss/pipes/nss"];
/// Likewise for host names. They would pass a question on to the network.
const NAME_SERVICES: [&str; 2] = ["/run/systemd/resolve", "/run/nscd"];

/// Made ready beforehand, so that imposing them takes only a few system calls.
#[derive(Debug)]
pub(crate) struct Restrictions {
    network: Option<BpfProgram>,
    writes: Option<RulesetCreated>,
}

impl Restrictions {
    pub(crate) fn new(policy: &Policy, writable: &[&Path]) -> Result<Self> {
        Ok(Restrictions {
            network: policy.is_offline.then(without_network).transpose()?,
            writes: policy.is_confined.then(|| without_writes(writable, policy.is_offline)).transpose()?,
        })
    }

    /// Restricts the calling thread for good. Tells what the kernel cannot enforce.
    pub(crate) fn impose(&self) -> Result<Option<&'static str>> {
        self.network.as_deref().map(seccompiler::apply_filter).transpose()?;
        let Some(writes) = &self.writes else { return Ok(None) };
        drop_privileges()?;
        Ok(match writes.try_clone()?.restrict_self()?.landlock {
            LandlockStatus::Available { effective_abi: ABI::V1 | ABI::V2, .. } => Some(
                "this kernel's Landlock is older than Linux 6.2's, so the code's programs can still truncate files",
            ),
            LandlockStatus::Available { .. } => None,
            _ => {
                Some("this kernel offers no Landlock, so the code's programs run unconfined; --no-confine accepts that")
            }
        })
    }
}

/// Those of a program, or else of the calling process.
pub(crate) fn cap_sizes(program: Option<Pid>) {
    for (resource, size) in SIZES {
        let most = Some(process::getrlimit(resource).current.map_or(size, |own| own.min(size)));
        // It fails only for a program that has already ended.
        let _ = process::prlimit(program, resource, Rlimit { current: most, maximum: most });
    }
}

fn without_writes(writable: &[&Path], is_offline: bool) -> Result<RulesetCreated> {
    let writes = AccessFs::from_write(NEWEST);
    let services = ACCOUNT_SERVICES.iter().chain(NAME_SERVICES.iter().filter(|_| !is_offline));
    let ruleset = Ruleset::default().handle_access(writes)?.scope(Scope::from_all(NEWEST))?.create()?;
    Ok(ruleset
        .add_rules(landlock::path_beneath_rules(writable.iter().copied().chain([Path::new("/dev/null")]), writes))?
        .add_rules(landlock::path_beneath_rules(services, AccessFs::ResolveUnix))?)
}

/// Landlock knows only TCP and, lately, UDP. Refusing the socket covers every protocol on every kernel.
fn without_network() -> Result<BpfProgram> {
    let is_not = |family| SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, family as u64);
    let is_remote = SeccompRule::new(vec![is_not(libc::AF_UNIX)?, is_not(libc::AF_NETLINK)?])?;
    let calls = [(libc::SYS_socket, vec![is_remote]), (libc::SYS_io_uring_setup, Vec::new())];
    // x86-64 has each call a second time, for its x32 programs.
    let spellings = |(number, rules): (libc::c_long, Vec<_>)| [(number | 1 << 30, rules.clone()), (number, rules)];
    let calls = calls.into_iter().flat_map(spellings).map(|(number, rules)| (number as _, rules)).collect();
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    Ok(filter.try_into()?)
}

/// Root keeps only its right to open other users' files, as a CI job's checkout often is.
fn drop_privileges() -> Result<()> {
    // A program shares its Landlock domain with this thread, and could otherwise trace it to reach all our memory.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let kept = thread::capabilities(None)?.effective & CapabilitySet::DAC_OVERRIDE;
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(thread::set_capabilities(None, sets)?)
}
