//! The names that exist, for hints on those that do not.

use super::canonical;
use crate::suggest::near_name;
use crate::vm::Vm;
use bunraku_catalog::TypeSchema;
use bunraku_value::EcoString;
use bunraku_world::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Class,
    ResourceType,
    Function,
    DataType,
}

impl Vm<'_> {
    pub fn suggest(&mut self, kind: Named, name: &str) -> Option<String> {
        let name = canonical(name);
        let module = name.split("::").next().unwrap_or_default();
        let modules: Vec<EcoString> = self
            .settings
            .modulepath
            .iter()
            .flat_map(|folder| self.world.list(folder).to_vec())
            .map(|(name, _)| name)
            .collect();

        let mut names: Vec<String> = match kind {
            Named::Class => self.loaded.definitions.keys().map(Into::into).collect(),
            Named::Function => {
                let builtin = bunraku_functions::names().chain(crate::builtins::names()).map(Into::into);
                builtin.chain(self.loaded.functions.keys().map(Into::into)).collect()
            }
            Named::ResourceType | Named::DataType => {
                let builtin = TypeSchema::builtins().iter().map(|schema| &schema.name);
                builtin.chain(self.loaded.definitions.keys()).map(Into::into).collect()
            }
        };
        let is_qualified = module != name;
        for candidate in &modules {
            let is_near = candidate == module || near_name(module, [candidate]).is_some();
            let Some(folder) = self.module_folder(candidate).filter(|_| is_near || !is_qualified) else { continue };
            let prefix = format!("{candidate}::");
            let mut add =
                |within: &str, prefix: &str| self.names_under(&format!("{folder}/{within}"), prefix, &mut names);
            match kind {
                Named::Function if is_qualified => {
                    add("functions", &prefix);
                    add("lib/puppet/functions", "");
                }
                Named::Function => {
                    ["lib/puppet/functions", "lib/puppet/parser/functions"].into_iter().for_each(|lib| add(lib, ""))
                }
                Named::ResourceType | Named::DataType if !is_near => add("lib/puppet/type", ""),
                Named::DataType => ["manifests", "types"].into_iter().for_each(|within| add(within, &prefix)),
                Named::Class | Named::ResourceType if is_near => add("manifests", &prefix),
                Named::Class | Named::ResourceType => {}
            }
        }
        let names = names.iter().map(|name| name.strip_suffix("::init").unwrap_or(name));
        match kind {
            Named::DataType => near_name(&bunraku_catalog::capitalize(&name), names.map(bunraku_catalog::capitalize)),
            _ => near_name(&name, names),
        }
    }

    fn names_under(&self, folder: &str, prefix: &str, names: &mut Vec<String>) {
        for (entry, kind) in self.world.list(folder).iter() {
            match (kind, entry.rsplit_once('.')) {
                (Kind::Folder, None) => {
                    self.names_under(&format!("{folder}/{entry}"), &format!("{prefix}{entry}::"), names)
                }
                (Kind::File, Some((stem, "pp" | "rb"))) => names.push(format!("{prefix}{stem}")),
                _ => {}
            }
        }
    }
}
