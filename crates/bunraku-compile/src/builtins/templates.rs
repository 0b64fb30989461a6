//! ERB and EPP templates.

use super::Overloads;
use super::files::{read_input, text_or_bytes};
use crate::hosts::Host;
use crate::source::file_from_text;
use bunraku_functions::builtin;
use bunraku_ruby::Template;
use bunraku_value::{EcoString, Error, Hash, Result, Value};

pub const OVERLOADS: Overloads = &[TEMPLATE, INLINE_TEMPLATE, EPP, INLINE_EPP];

/// Renders ERB files, one after the other.
#[builtin(legacy)]
fn template(host: &mut Host, #[ty("String")] name: &Value, #[ty("String")] names: &[Value]) -> Result<Value> {
    let render = |name: &Value| {
        let name = name.to_string();
        let path = find(host, &name)?;
        let file = read_input(host.vm, &path)?;
        render_erb(host, Template::File { name: &name, path: &path }, &file.bytes)
    };
    [name].into_iter().chain(names).map(render).collect::<Result<_>>().map(join)
}

#[builtin(legacy)]
fn inline_template(host: &mut Host, #[ty("String")] text: &Value, #[ty("String")] texts: &[Value]) -> Result<Value> {
    let render = |text: &Value| {
        let source = text.to_string();
        render_erb(host, Template::Inline(&source), source.as_bytes())
    };
    [text].into_iter().chain(texts).map(render).collect::<Result<_>>().map(join)
}

#[builtin]
fn epp(host: &mut Host, path: &str, #[ty(r"Hash[Pattern[/^\w+$/], Any]")] parameters: Option<&Hash>) -> Result<Value> {
    let is_complete = path.ends_with(".epp") || path.starts_with('/') && host.vm.world.kind(path).is_some();
    let found = if is_complete { find(host, path)? } else { find(host, &format!("{path}.epp"))? };
    let file = read_input(host.vm, &found)?;
    let module = path.split_once('/').map(|(module, _)| module).filter(|module| !module.is_empty());
    let source = host.vm.add_source(found, module.map(Into::into), file);
    host.vm.render_epp(source, false, parameters.map(|given| &**given))
}

#[builtin]
fn inline_epp(
    host: &mut Host,
    template: &str,
    #[ty(r"Hash[Pattern[/^\w+$/], Any]")] parameters: Option<&Hash>,
) -> Result<Value> {
    let source = host.vm.add_source("inlined-epp-text".into(), None, file_from_text(template));
    host.vm.render_epp(source, true, parameters.map(|given| &**given))
}

fn render_erb(host: &mut Host, template: Template, source: &[u8]) -> Result<Value> {
    host.vm.open_templates += 1;
    let output = host.vm.ruby.clone().render(host, template);
    host.vm.open_templates -= 1;
    let output = output?;
    host.vm.journal.note_digests_of_template(source, &output);
    Ok(output)
}

fn find(host: &mut Host, name: &str) -> Result<EcoString> {
    host.vm.module_file("templates", name).ok_or_else(|| Error::failed(format!("Could not find template '{name}'")))
}

fn join(mut parts: Vec<Value>) -> Value {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let bytes = parts.iter().flat_map(|part| match part {
        Value::Bytes(bytes) => bytes.to_vec(),
        text => text.to_string().into_bytes(),
    });
    text_or_bytes(&bytes.collect::<Vec<_>>())
}
