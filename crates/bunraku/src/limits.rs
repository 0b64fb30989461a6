//! The options that bound one node's compile.

use crate::options::positive;
use bunraku_value::limits::Allowance;
use std::time::Duration;

#[derive(clap::Args, Clone)]
#[group(id = "limits")]
pub struct Settings {
    /// How long one node's compile may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = positive::<u64>, help_heading = "Limits")]
    time_limit: u64,

    /// How much memory one node's compile may hold, without its Ruby worker
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = positive::<u32>, help_heading = "Limits")]
    memory_limit: u32,
}

impl Settings {
    pub fn allowance(&self) -> Allowance {
        Allowance {
            time: Duration::from_secs(self.time_limit),
            memory: u64::from(self.memory_limit) << 20,
            held: crate::memory::held_by_this_thread,
        }
    }
}
