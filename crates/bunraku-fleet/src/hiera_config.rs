//! What a side's `hiera.yaml` files name, and which of their data a diff cannot see.

use crate::inventory::Node;
use crate::side::Side;
use bunraku_value::{EcoString, Value};
use bunraku_yaml::Mode;
use std::collections::BTreeSet;

/// The texts that a configuration of any version gives these settings, wherever they stand.
pub(crate) fn settings_in(config: &[u8], names: &[&str]) -> Vec<EcoString> {
    let mut pending = Vec::from_iter(bunraku_yaml::from_yaml(config, Mode::Data).ok());
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        pending.extend_from_slice(value.as_array().unwrap_or_default());
        for (key, setting) in value.as_hash().into_iter().flat_map(|settings| settings.iter()) {
            match (key, setting) {
                (Value::Str(name) | Value::Symbol(name), Value::Str(text)) if names.contains(&name.as_str()) => {
                    found.push(text.clone());
                }
                _ => pending.push(setting.clone()),
            }
        }
    }
    found
}

impl Side<'_> {
    /// Those of the global layer and of the environment.
    fn hiera_configs(&self) -> Vec<Vec<u8>> {
        let own = format!("{}/hiera.yaml", self.settings().root);
        let paths = self.settings().hiera_config.as_deref().into_iter().chain([own.as_str()]);
        paths.filter_map(|path| std::fs::read(path).ok()).collect()
    }

    /// Whether Hiera finds the node's own data by a fact that the node lacks, so that edits to that data go unseen.
    pub fn lacks_clientcert(&self, node: &Node) -> bool {
        self.hiera_configs().iter().any(|config| String::from_utf8_lossy(config).contains("clientcert}"))
            && self
                .describe(node)
                .is_ok_and(|node| !node.facts.contains_key("clientcert") && !node.parameters.contains_key("clientcert"))
    }

    /// The folders of data that are the same for every side. A server's path to the environment is the side's own.
    pub(crate) fn fixed_datadirs(&self) -> BTreeSet<EcoString> {
        let is_fixed = |path: &EcoString| path.starts_with('/') && !path.contains("environments/%{");
        self.hiera_configs().iter().flat_map(|config| settings_in(config, &["datadir"])).filter(is_fixed).collect()
    }
}
