//! Plans of small catalogs, and of manifests that the installed Puppet compiles and plans too.

mod effects;
mod lines;
mod puppet;
mod state;

use lines::catalog;
