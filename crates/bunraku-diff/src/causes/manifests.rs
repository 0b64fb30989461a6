//! The edited lines of the manifests that a node uses.

use super::{declaration, scopes};
use crate::changes::Found;
use crate::{Cause, CauseKind};
use bunraku_catalog::{Catalog, Resource};
use bunraku_plan::{Plan, Role};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};
use std::collections::BTreeSet;
use std::path::Path;

/// A line of code that is added, or removed, and where that is in the new file.
struct Edited {
    line: u32,
    text: String,
}

pub(super) struct Manifests<'r> {
    roots: [Option<&'r Path>; 2],
    edits: FxHashMap<String, Vec<Edited>>,
    /// By manifest, the edited functions that it calls.
    calls: FxHashMap<String, Vec<Cause>>,
    module_folders: Option<BTreeSet<String>>,
}

impl<'r> Manifests<'r> {
    pub fn new(roots: [Option<&'r Path>; 2]) -> Self {
        Manifests { roots, edits: FxHashMap::default(), calls: FxHashMap::default(), module_folders: None }
    }

    /// In the nearest edited manifest on the way to the resource, the edit that best fits its change.
    /// Where the change `is_explained` already, only an edit that names the resource or a changed parameter.
    pub fn edit_behind(&mut self, plan: &Plan, id: usize, found: &Found, is_explained: bool) -> Option<Cause> {
        let resource = plan.resource(id);
        let is_about_it = |edited: &Edited| {
            found.parameters.iter().copied().chain([resource.title.as_str()]).any(|word| edited.text.contains(word))
        };
        // A parameter's default stands in the container's own manifest.
        let has_defaults = plan.role(id) == Role::Container && found.continues;
        let mut contents = (0..plan.catalog().resources.len()).filter(|inner| plan.parent(*inner) == Some(id));
        let body = has_defaults.then(|| contents.find_map(|inner| declaration(plan, inner, &[]))).flatten();
        if let Some(Cause { file, .. }) = body
            && let Some(edited) =
                self.edits(&file).iter().find(|edited| is_about_it(edited) && edited.text.contains('='))
        {
            return Some(cause(&file, edited.line));
        }
        let own = |scope| if scope == id { found.parameters.as_slice() } else { &[] };
        scopes(plan, id).filter_map(|scope| declaration(plan, scope, own(scope))).find_map(|declared| {
            let distance = |edited: &&Edited| (!is_about_it(edited), edited.line.abs_diff(declared.line.unwrap_or(0)));
            Some(cause(
                &declared.file,
                self.edits(&declared.file)
                    .iter()
                    .filter(|edited| !is_explained || is_about_it(edited))
                    .min_by_key(distance)?
                    .line,
            ))
        })
    }

    /// The first edit of each module's function that the nearest manifest with any such call names.
    pub fn edited_functions(&mut self, plan: &Plan, id: usize) -> Vec<Cause> {
        let files = scopes(plan, id).filter_map(|scope| plan.resource(scope).file.as_deref());
        files.map(|file| self.edited_calls(plan.catalog(), file)).find(|causes| !causes.is_empty()).unwrap_or_default()
    }

    fn edited_calls(&mut self, catalog: &Catalog, file: &str) -> Vec<Cause> {
        if let Some(known) = self.calls.get(file) {
            return known.clone();
        }
        let code = self.roots[1].and_then(|root| std::fs::read_to_string(root.join(file)).ok()).unwrap_or_default();
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_:".contains(letter);
        let called = code.split('(').filter_map(|before| before.rsplit(|letter| !is_in_name(letter)).next());
        let called: BTreeSet<(&str, &str)> = called.filter_map(|name| name.split_once("::")).collect();
        let folders = self.module_folders.get_or_insert_with(|| module_folders(catalog)).clone();
        let mut causes = Vec::new();
        for (folder, (module, name)) in folders.iter().flat_map(|folder| called.iter().map(move |call| (folder, call)))
        {
            let name = name.replace("::", "/");
            for path in [format!("functions/{name}.pp"), format!("lib/puppet/functions/{module}/{name}.rb")] {
                let path = format!("{folder}/{module}/{path}");
                causes.extend(self.edits(&path).first().map(|edited| cause(&path, edited.line)));
            }
        }
        self.calls.entry(file.to_owned()).or_insert(causes).clone()
    }

    /// The first edit of each manifest that declares one of the catalog's resources, or defines one of its classes.
    pub fn all_edits(&mut self, catalog: &Catalog) -> Vec<Cause> {
        let declaring: BTreeSet<&str> =
            catalog.resources.iter().filter_map(|resource| resource.file.as_deref()).collect();
        let module_folders = module_folders(catalog);
        let classes = catalog.resources.iter().filter(|resource| resource.type_name == "Class").map(manifest_of);
        let defining = classes.flat_map(|path| module_folders.iter().map(move |folder| format!("{folder}/{path}")));
        let files: BTreeSet<String> = defining.chain(declaring.iter().map(|file| file.to_string())).collect();
        files.iter().filter_map(|file| Some(cause(file, self.edits(file).first()?.line))).collect()
    }

    fn edits(&mut self, file: &str) -> &[Edited] {
        self.edits.entry(file.to_owned()).or_insert_with(|| {
            let [old, new] =
                self.roots.map(|root| root.and_then(|root| std::fs::read(root.join(file)).ok()).unwrap_or_default());
            if old == new {
                Vec::new()
            } else {
                edited_lines(&String::from_utf8_lossy(&old), &String::from_utf8_lossy(&new))
            }
        })
    }
}

fn cause(file: &str, line: u32) -> Cause {
    Cause { kind: CauseKind::Manifest, file: file.to_owned(), line: Some(line), key: None }
}

/// The folders of modules that the catalog's manifests are in, and the usual one.
fn module_folders(catalog: &Catalog) -> BTreeSet<String> {
    let files = catalog.resources.iter().filter_map(|resource| resource.file.as_deref());
    let folders: BTreeSet<&str> =
        files.filter_map(|file| Some(file.split_once("/manifests/")?.0.rsplit_once('/')?.0)).collect();
    folders.into_iter().chain(["modules"]).map(String::from).collect()
}

/// Where the autoloader finds a class, below a folder of modules.
fn manifest_of(class: &Resource) -> String {
    let name = class.title.as_str().to_lowercase();
    let (module, rest) = name.split_once("::").unwrap_or((&name, "init"));
    format!("{module}/manifests/{}.pp", rest.replace("::", "/"))
}

/// Comments and alignment do not count.
fn edited_lines(old: &str, new: &str) -> Vec<Edited> {
    let [old, new] = [old, new]
        .map(|text| text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>());
    let mut edited = Vec::new();
    for (tag, gone, come) in
        similar::capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(similar::DiffOp::as_tag_tuple)
    {
        let removed = gone.map(|at| (come.start, &old[at]));
        let lines = come.clone().map(|at| (at, &new[at])).chain(removed).filter(|_| tag != DiffTag::Equal);
        let code = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
        edited.extend(code.map(|(at, text)| Edited { line: at as u32 + 1, text: text.clone() }));
    }
    edited
}
