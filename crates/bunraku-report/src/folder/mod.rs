//! The folder of `--out`. It is built in a hidden folder inside itself, and moved into place when it is whole.

pub(crate) mod names;
mod shard;

pub(crate) use shard::Shard;

use crate::error::{Error, at};
use crate::model::{NodeLine, NodeReport, Report, View};
use crate::render::{html, json};
use crate::{Node, pcc};
use bunraku_catalog::{Catalog, Layout};
use bunraku_confine::Scratch;
use bunraku_diff::{Secrets, Texts};
use flate2::Compression;
use names::{BUILD, FLEET_FILES, HOST, INDEX, SCRIPT, SIDES, STYLE};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) struct Staging {
    out: PathBuf,
    hidden: Scratch,
}

impl Staging {
    pub fn new(out: &Path) -> Result<Self, Error> {
        if Shard::open(out).is_err()
            && let Some(foreign) = FLEET_FILES.iter().map(|name| out.join(name)).find(|path| exists(path))
        {
            return Err(Error::InTheWay(foreign));
        }
        let hidden = Scratch::for_delivery_to(out).map_err(at(out))?;
        Ok(Staging { out: out.to_owned(), hidden })
    }

    fn node_folder(&self, host: &str) -> PathBuf {
        self.hidden.path().join(names::node_folder(host))
    }

    pub fn write_pages(&self, node: &NodeReport) -> Result<(), Error> {
        let folder = self.node_folder(&node.host);
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        for view in View::ALL {
            write(&folder.join(names::page(view)), html::node_page(node, view))?;
        }
        write(&folder.join(HOST), json(&pcc::Host::of(node)))
    }

    pub fn write_sides(&self, node: &Node, secrets: &Secrets) -> Result<(), Error> {
        let folder = self.node_folder(node.name);
        let mut packed = Vec::new();
        for (name, (side, other)) in SIDES.into_iter().zip([(node.old, node.new), (node.new, node.old)]) {
            write(&folder.join(names::messages(name, node.name)), side.messages(secrets))?;
            let Some(catalog) = side.catalog() else { continue };
            let path = folder.join(names::catalog(name, node.name));
            if packed.is_empty() || other.catalog().is_none_or(|other| !std::ptr::eq(catalog, other)) {
                packed = pack(&secrets.mask_catalog(catalog, other.catalog())).map_err(at(&path))?;
            }
            write(&path, &packed)?;
        }
        Ok(())
    }

    pub fn copy_sides(&self, shard: &Path, host: &str) -> Result<(), Error> {
        for name in SIDES.into_iter().flat_map(|side| [names::catalog(side, host), names::messages(side, host)]) {
            let source = shard.join(names::node_folder(host)).join(&name);
            if source.symlink_metadata().is_ok_and(|found| found.is_file()) {
                fs::copy(&source, self.node_folder(host).join(name)).map_err(at(&source))?;
            }
        }
        Ok(())
    }

    /// A node's pages were masked with its own secrets. This takes out those that only other nodes know as such.
    pub fn mask_pages_again(&self, nodes: &[NodeLine], secrets: &Secrets) -> Result<(), Error> {
        for NodeLine { host, .. } in nodes {
            let mut node: NodeReport = shard::read(&self.node_folder(host).join(HOST))?;
            let before = node.findings.clone();
            node.findings.each_text(&mut |text| secrets.mask_text(text));
            if node.findings != before {
                self.write_pages(&node)?;
            }
        }
        Ok(())
    }

    /// The same for its catalogs and messages.
    pub fn mask_sides_again(&self, nodes: &[NodeLine], secrets: &Secrets) -> Result<(), Error> {
        for NodeLine { host, .. } in nodes {
            let folder = self.node_folder(host);
            for path in SIDES.map(|side| folder.join(names::messages(side, host))).iter().filter(|path| exists(path)) {
                if let Cow::Owned(masked) = secrets.mask_bytes(&fs::read(path).map_err(at(path))?) {
                    write(path, masked)?;
                }
            }
            let catalogs = SIDES.map(|side| folder.join(names::catalog(side, host)));
            mask_catalogs(&catalogs, secrets).map_err(at(&folder))?;
        }
        Ok(())
    }

    /// Replaces an earlier report, and leaves all other files alone. The index is the first to go and the last to come.
    pub fn publish(self, report: &Report) -> Result<(), Error> {
        let hidden = self.hidden.path();
        write(&hidden.join(INDEX), html::index_page(report))?;
        write(&hidden.join(BUILD), json(&pcc::Build::of(report)))?;
        write(&hidden.join(STYLE), html::STYLE)?;
        write(&hidden.join(SCRIPT), html::SCRIPT)?;

        let with_fleet_files = |folders: Vec<String>| FLEET_FILES.map(String::from).into_iter().chain(folders);
        let earlier: Vec<String> = match Shard::open(&self.out) {
            Ok(shard) => {
                with_fleet_files(shard.build.hosts.iter().map(|host| names::node_folder(host)).collect()).collect()
            }
            Err(_) => Vec::new(),
        };
        let replaced: BTreeSet<&String> = earlier.iter().collect();
        let ours: Vec<String> =
            with_fleet_files(report.nodes.iter().map(|node| names::node_folder(&node.host)).collect()).collect();
        if let Some(foreign) = ours.iter().find(|name| !replaced.contains(name) && exists(&self.out.join(name))) {
            return Err(Error::InTheWay(self.out.join(foreign)));
        }
        let leaving: Vec<String> = earlier.into_iter().filter(|name| exists(&self.out.join(name))).collect();
        let arriving: Vec<String> = ours.into_iter().rev().collect();
        self.hidden.deliver(&leaving, &arriving).map_err(at(&self.out))
    }
}

fn mask_catalogs(paths: &[PathBuf; 2], secrets: &Secrets) -> io::Result<()> {
    let paths: Vec<&PathBuf> = paths.iter().filter(|path| exists(path)).collect();
    let mut packed = paths.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?;
    packed.dedup();
    let texts = packed.iter().map(|packed| unpack(packed)).collect::<io::Result<Vec<_>>>()?;
    if !texts.iter().any(|text| secrets.occur_in(text)) {
        return Ok(());
    }
    let catalogs =
        texts.iter().map(|text| Catalog::read(text)).collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
    let others = catalogs.iter().rev().map(|other| Some(other).filter(|_| paths.len() == 2));
    let masked = catalogs.iter().zip(others).map(|(own, other)| pack(&secrets.mask_catalog(own, other)));
    let masked = masked.collect::<io::Result<Vec<_>>>()?;
    paths.iter().zip(masked.iter().cycle()).try_for_each(|(path, masked)| fs::write(path, masked))
}

fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut text)?;
    Ok(text)
}

fn pack(catalog: &Catalog) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&catalog.to_json(Layout::Compact))?;
    encoder.finish()
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::write(path, content).map_err(at(path))
}

/// A dangling link exists too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
