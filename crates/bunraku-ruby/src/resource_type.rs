//! Resource types written in Ruby, as far as a compile needs them.

use crate::exchange::Role;
use crate::function::file_digest;
use crate::marshal::Writer;
use crate::messages::Written;
use crate::questions::strings;
use crate::{Host, Session};
use bunraku_catalog::{TitleCapture, TitlePattern, TitleRule, TypeSchema};
use bunraku_value::{Error, Hash, Result, Value};

impl Session {
    /// Reads the type `name`, in lower case, from its file.
    pub fn load_type(&self, host: &mut dyn Host, name: &str, path: &str) -> Result<TypeSchema> {
        let description = self.ask_type(host, name, path, None)?;
        let Some([attributes, namevars, patterns, isomorphic, has_providers, refreshable, related]) =
            description.as_array()
        else {
            return Err(Error::unsupported(format!("The attributes of the type {name} cannot be read")));
        };
        let patterns = patterns.as_array().map(|patterns| patterns.iter().filter_map(title_pattern).collect());
        Ok(TypeSchema {
            name: name.into(),
            attributes: strings(attributes),
            namevars: strings(namevars),
            title: patterns.map_or(TitleRule::Whole, TitleRule::Patterns),
            isomorphic: isomorphic.is_truthy(),
            has_providers: has_providers.is_truthy(),
            refreshable: Some(refreshable.is_truthy()),
            automatic_relationships: strings(related),
        })
    }

    /// The attributes that the type's title patterns, with their procs, make of a title. `None` if none matches.
    pub fn parse_title(&self, host: &mut dyn Host, name: &str, path: &str, title: &str) -> Result<Option<Hash>> {
        Ok(match self.ask_type(host, name, path, Some(title))? {
            Value::Hash(attributes) => Some(attributes),
            _ => None,
        })
    }

    fn ask_type(&self, host: &mut dyn Host, name: &str, path: &str, title: Option<&str>) -> Result<Value> {
        let code = file_digest(host, path)?;
        let tree = host.world().tree();
        let request = Written::new(tree, |given| {
            let mut writer = Writer::message(given, "resource_type", 3);
            writer.text(name).text(tree.portable(path)).optional_text(title);
            writer.finish()
        })?;
        Ok(self.send(host, &format_args!("the type {name}"), code, request, Role::Load)?.value.unwrap_or_default())
    }
}

fn title_pattern(description: &Value) -> Option<TitlePattern> {
    let [Value::Str(regex), Value::Array(captures)] = description.as_array()? else { return None };
    let capture = |capture: &Value| match capture.as_array()? {
        [Value::Str(attribute), Value::Bool(has_proc)] => {
            Some(TitleCapture { attribute: attribute.clone(), has_proc: *has_proc })
        }
        _ => None,
    };
    Some(TitlePattern { regex: regex.clone(), captures: captures.iter().filter_map(capture).collect() })
}
