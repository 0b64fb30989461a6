//! One node's state, and its worker.

use crate::Pool;
use crate::answers::Raised;
use crate::backend::Context;
use crate::changes::Change;
use crate::exchange::Turn;
use crate::marshal::Writer;
use crate::messages::Messages;
use crate::pool::Lease;
use crate::step::{Load, Step};
use crate::worker::{Frame, Worker};
use bunraku_confine::Core;
use bunraku_value::EcoString;
use bunraku_world::{Digest, Kind, World};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

/// One node's use of Ruby. Re-entrant: keep it in an `Rc` beside the host.
///
/// Errors have no location unless Ruby's exception names one; the evaluator adds the call's.
pub struct Session {
    pub(crate) pool: Arc<Pool>,
    link: RefCell<Link>,
    pub(crate) core: Cell<Option<Core>>,
    /// The worker has yet to be told to forget its last node.
    is_fresh: Cell<bool>,
    /// How many requests the worker has not finished.
    pub(crate) open_requests: Cell<usize>,
    /// The code that has changed Ruby's own classes for this node.
    patches: RefCell<BTreeSet<Digest>>,
    /// Stands for all that every call depends on.
    salt: Cell<Digest>,
    libraries: RefCell<FxHashMap<EcoString, Rc<Library>>>,
    /// What replayed calls have loaded since the last live one.
    pub(crate) skipped_loads: RefCell<Vec<Arc<Step>>>,
    pub(crate) messages: RefCell<Messages>,
    pub(crate) contexts: RefCell<FxHashMap<u32, Rc<Context>>>,
    /// All that Ruby code changed in place, for the calls in progress that hold it too.
    pub(crate) changes: RefCell<Vec<Change>>,
    pub(crate) raised: RefCell<Raised>,
    /// Top-scope variables whose names templates spell otherwise, by that spelling.
    pub(crate) respelt: OnceCell<FxHashMap<EcoString, EcoString>>,
}

enum Link {
    Unneeded,
    Leased(Lease),
    /// With the cause.
    Lost(String),
}

/// Where modules' `lib` folders have one path.
pub(crate) struct Library {
    pub paths: Vec<EcoString>,
    pub digest: Digest,
}

impl Session {
    pub fn new(pool: Arc<Pool>) -> Self {
        Session {
            salt: Cell::new(Digest::of_parts(["ruby", &pool.settings.puppet_version])),
            messages: RefCell::new(pool.lend_messages()),
            pool,
            link: RefCell::new(Link::Unneeded),
            core: Cell::new(None),
            is_fresh: Cell::new(true),
            open_requests: Cell::new(0),
            patches: RefCell::default(),
            libraries: RefCell::default(),
            skipped_loads: RefCell::default(),
            contexts: RefCell::default(),
            changes: RefCell::default(),
            raised: RefCell::default(),
            respelt: OnceCell::new(),
        }
    }

    pub(crate) fn salt(&self) -> Digest {
        self.salt.get()
    }

    pub(crate) fn request(&self, root: &str, tag: u32, replayed: Replayed<'_>, body: &[u8]) -> Result<(), String> {
        self.lease(root);
        let header = replayed.header(self.is_fresh.replace(false));
        self.pool.count_request();
        self.open_requests.update(|open| open + 1);
        self.with_worker(|worker| worker.send(tag, &header, body))
    }

    pub(crate) fn answer(&self, body: &[u8]) -> Result<(), String> {
        self.pool.count_answer();
        self.with_worker(|worker| worker.send(0, &[], body))
    }

    pub(crate) fn receive(&self) -> Result<Frame, String> {
        self.with_worker(Worker::receive)
    }

    /// Ends the worker. The node's compile cannot go on with another, which would lack its state.
    pub(crate) fn lose(&self, cause: &str) {
        self.core.take();
        self.link.replace(Link::Lost(cause.to_owned()));
    }

    fn with_worker<T>(&self, act: impl FnOnce(&mut Worker) -> io::Result<T>) -> Result<T, String> {
        match &mut *self.link.borrow_mut() {
            Link::Leased(Lease { worker, .. }) => {
                act(worker).map_err(|error| worker.cause(&error, &self.pool.settings))
            }
            Link::Lost(cause) => Err(cause.clone()),
            Link::Unneeded => Err("no worker was started".to_owned()),
        }
    }

    /// Notes that the worker is to load this, and tells whether that is news to it.
    pub(crate) fn is_new_load(&self, root: &str, load: &Load) -> bool {
        self.lease(root);
        match &mut *self.link.borrow_mut() {
            Link::Leased(lease) => lease.loads.insert(load.clone()),
            _ => false,
        }
    }

    fn lease(&self, root: &str) {
        if matches!(*self.link.borrow(), Link::Unneeded) {
            let lease = self.pool.lease(root).inspect(|lease| self.core.set(lease.worker.share_core()));
            self.link.replace(lease.map_or_else(Link::Lost, Link::Leased));
        }
    }

    pub(crate) fn add_patch(&self, path: EcoString, patch: Digest) {
        if let Link::Leased(lease) = &mut *self.link.borrow_mut() {
            lease.patches.insert(patch, path);
        }
        if self.patches.borrow_mut().insert(patch) {
            self.salt.update(|salt| Digest::of_parts([salt, patch]));
        }
    }

    /// Whether the worker's Ruby has only the changes that this node's own code made.
    pub(crate) fn is_unaffected_by_other_nodes(&self) -> bool {
        matches!(*self.link.borrow(), Link::Leased(_)) && self.patches_of_other_nodes().is_empty()
    }

    pub(crate) fn patches_of_other_nodes(&self) -> Vec<EcoString> {
        let (Link::Leased(lease), own) = (&*self.link.borrow(), self.patches.borrow()) else { return Vec::new() };
        lease.patches.iter().filter(|(patch, _)| !own.contains(patch)).map(|(_, path)| path.clone()).collect()
    }

    pub(crate) fn library(&self, world: &dyn World, relative: &str) -> Rc<Library> {
        if let Some(library) = self.libraries.borrow().get(relative) {
            return library.clone();
        }
        let paths = self.find_library(world, &format!("lib/{relative}"));
        let library = Rc::new(Library { digest: Digest::of_parts(paths.iter().map(|path| path.as_bytes())), paths });
        self.libraries.borrow_mut().insert(relative.into(), library.clone());
        library
    }

    /// Relative to the root. A module hides those of the same name later in the module path.
    fn find_library(&self, world: &dyn World, relative: &str) -> Vec<EcoString> {
        let (modulepath, mut paths) = (&self.pool.settings.modulepath, Vec::new());
        for (position, parent) in modulepath.iter().enumerate() {
            for module in world.children_with(parent, relative).iter() {
                let hides = |earlier: &EcoString| world.kind(&format!("{earlier}/{module}")) == Some(Kind::Folder);
                if !modulepath[..position].iter().any(hides) {
                    paths.push(world.tree().portable(&format!("{parent}/{module}/{relative}")).into());
                }
            }
        }
        if let Some(parent) = &self.pool.settings.vendormoduledir {
            let modules = world.children_with(parent, relative);
            paths.extend(modules.iter().map(|module| format!("{parent}/{module}/{relative}").into()));
        }
        paths
    }
}

/// What has happened without the worker, and goes with a request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Replayed<'a> {
    /// Of the call itself.
    pub turns: &'a [Turn],
    /// The steps that have filled its lookup context's cache since the context's last request.
    pub filling: &'a [Arc<Step>],
}

impl Replayed<'_> {
    /// Ruby reads the cache entries only if it needs one, which their names tell.
    fn header(self, is_fresh: bool) -> Vec<u8> {
        if !is_fresh && self.turns.is_empty() && self.filling.is_empty() {
            return Vec::new();
        }
        let (mut given, mut inner_given) = Default::default();
        let mut header = Writer::new(&mut given);
        header.array(if self.filling.is_empty() { 2 } else { 4 }).value(&is_fresh.into()).array(self.turns.len());
        self.turns.iter().for_each(|(_, answer)| _ = header.binary(&answer.bytes));
        if !self.filling.is_empty() {
            let (fills, mut entries) =
                (self.filling.iter().flat_map(|step| &step.fills), Writer::new(&mut inner_given));
            entries.array(fills.clone().count());
            fills.clone().for_each(|fill| _ = entries.array(2).binary(&fill.key).binary(&fill.value));
            let names: String = fills.flat_map(|fill| [&fill.name, "\n"]).collect();
            header.binary(names.as_bytes()).binary(&entries.into_bytes());
        }
        header.into_bytes()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.core.take();
        self.pool.take_back_messages(self.messages.take());
        if let Link::Leased(lease) = self.link.replace(Link::Unneeded)
            && self.open_requests.get() == 0
        {
            self.pool.take_back(lease);
        }
    }
}
