//! Modules on the modulepath, and the files in them.

use crate::source::SourceId;
use crate::vm::Vm;
use bunraku_syntax::ast::Program;
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Frame, Result, eco_format};
use std::sync::Arc;

pub fn is_module_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

impl Vm<'_> {
    /// The first folder of that name on the modulepath, unless Puppet leaves it out.
    pub fn module_folder(&mut self, name: &str) -> Option<EcoString> {
        if let Some(known) = self.loaded.modules.get(name) {
            return known.clone();
        }
        let mut found = self.first_folder(name);
        if let Some(fault) = self.environment.why_hidden(self.world.tree(), name) {
            self.warn(None, format!("Puppet leaves out the module {name}, since its metadata.json {fault}"));
            found = None;
        }
        self.loaded.modules.entry(name.into()).or_insert(found).clone()
    }

    fn first_folder(&self, name: &str) -> Option<EcoString> {
        is_module_name(name).then(|| self.environment.first_folder(self.world, name))?
    }

    /// Resolves `MODULE/FILE` under the module's `section` (`files` or `templates`), or takes an absolute path.
    pub fn module_file(&mut self, section: &str, reference: &str) -> Option<EcoString> {
        let path = match reference.split_once('/')? {
            ("", _) => reference.into(),
            (module, file) => concat([&self.module_folder(module)?, "/", section, "/", file]),
        };
        self.world.kind(&path).map(|_| path)
    }

    /// The modules that have a file, in the order of the modulepath, each with the file's full path.
    /// Those that Puppet leaves out are among them, since it still finds their Ruby types and legacy functions.
    pub(super) fn modules_with(&self, relative: &str) -> Vec<(EcoString, EcoString)> {
        let mut found = Vec::new();
        for folder in &self.settings.modulepath {
            for module in self.world.children_with(folder, relative).iter() {
                let path = concat([folder, "/", module]);
                if self.first_folder(module).as_ref() == Some(&path) {
                    found.push((module.clone(), concat([&path, "/", relative])));
                }
            }
        }
        found
    }

    /// The full path of a file in any of the modules that come with Puppet.
    pub(super) fn vendored_file(&self, relative: &str) -> Option<EcoString> {
        let folder = self.settings.vendormoduledir.as_ref()?;
        self.world.children_with(folder, relative).first().map(|module| eco_format!("{folder}/{module}/{relative}"))
    }

    /// Parses the file `relative` of a module or, without one, of the environment. `None` when there is no such file.
    pub(super) fn load_program(
        &mut self,
        module: Option<&str>,
        relative: &str,
    ) -> Result<Option<(SourceId, Arc<Program>)>> {
        let folder = match module {
            Some(module) => self.module_folder(module),
            None => Some(self.settings.root.clone()),
        };
        let Some(path) = folder.map(|folder| concat([&folder, "/", relative])) else { return Ok(None) };
        let Some(file) = self.read(&path)? else { return Ok(None) };
        // Puppet takes the name that a file must define from its path below the first folder that holds it.
        let below = |parent: &EcoString| path.strip_prefix(parent.as_str())?.strip_prefix('/').map(EcoString::from);
        let module_file = module.and_then(|_| self.settings.modulepath.iter().find_map(below));
        let source = self.add_source(path, module.map(Into::into), file);
        let program = self.parse_program(source, module_file);
        program.map(|program| Some((source, program))).map_err(|mut error| {
            let location = self.calls.last().map(|call| self.locate(*call));
            error.trace.extend(location.is_some().then(|| Frame { what: "the code that loads it".into(), location }));
            error
        })
    }
}
