//! What all compiles of one run share.

use crate::cache::Cache;
use crate::code::Store;
use bunraku_compile::Shared;
use bunraku_confine::Confinement;
use bunraku_ruby::Replays;
use bunraku_world::{Commands, Memory};
use std::sync::{Arc, Mutex};

pub struct Run {
    pub(crate) cache: Option<Cache>,
    pub(crate) shared: Arc<Shared>,
    pub(crate) replays: Arc<Replays>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) modules: Mutex<Store>,
    pub(crate) confinement: Confinement,
}

impl Run {
    /// Without a cache, every node is compiled on every side.
    pub fn new(cache: Option<Cache>, confinement: Confinement) -> Self {
        let memory = cache.as_ref().map(|cache| cache.packs() as Arc<dyn Memory>);
        Run {
            cache,
            shared: Arc::default(),
            replays: Arc::default(),
            commands: Arc::new(Commands::new(memory).within(confinement.clone())),
            modules: Mutex::default(),
            confinement,
        }
    }

    /// Saves what the next run can use. An error here has not affected any result.
    pub fn save(&self) -> anyhow::Result<()> {
        self.cache.as_ref().map_or(Ok(()), Cache::close)
    }
}
