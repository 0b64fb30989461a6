//! What answers collectors and `puppetdb_query`: a real PuppetDB, or the fleet's own catalogs.

mod exchange;
mod live;
mod offline;
mod replies;

pub use exchange::Exchange;
pub use live::PuppetDb;
pub use offline::Offline;

use bunraku_world::Database;
use std::sync::Arc;

/// Where exported resources come from.
#[derive(Clone, Default)]
pub enum Exported {
    /// Nowhere, as in Puppet without `storeconfigs`.
    #[default]
    Off,
    /// The side's own catalogs, once [`crate::Side::exchange`] has gathered them.
    Fleet(Arc<Offline>),
    PuppetDb(Arc<PuppetDb>),
}

impl Exported {
    /// Sides share a PuppetDB, and not their fleets.
    pub(crate) fn for_new_side(&self) -> Exported {
        if self.is_fleet() { Exported::Fleet(Arc::default()) } else { self.clone() }
    }

    pub fn is_fleet(&self) -> bool {
        matches!(self, Exported::Fleet(_))
    }

    pub(crate) fn database(&self) -> Option<Arc<dyn Database>> {
        match self {
            Exported::Off => None,
            Exported::Fleet(offline) => Some(offline.clone()),
            Exported::PuppetDb(live) => Some(live.clone()),
        }
    }
}

impl std::fmt::Debug for Exported {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Exported::Off => "Off",
            Exported::Fleet(_) => "Fleet",
            Exported::PuppetDb(_) => "PuppetDb",
        })
    }
}
