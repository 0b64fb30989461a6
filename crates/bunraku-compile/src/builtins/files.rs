//! Files in modules, and programs on the compiling host.

use super::{Overloads, flatten};
use crate::eval::Use;
use crate::hosts::Host;
use crate::vm::Vm;
use bunraku_functions::builtin;
use bunraku_value::{EcoString, Error, Result, Value, bail};
use bunraku_world::File;
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[FILE, BINARY_FILE, FIND_FILE, FIND_TEMPLATE, MODULE_DIRECTORY, GENERATE];

/// The content of the first file that exists, without its byte order mark.
#[builtin(legacy)]
fn file(host: &mut Host, #[ty("String")] path: &Value, #[ty("String")] paths: &[Value]) -> Result<Value> {
    let paths = flatten([path].into_iter().chain(paths));
    let Some(found) = first_existing(host.vm, "files", &paths) else {
        bail!("Could not find any files from {}", paths.iter().map(Value::to_string).collect::<Vec<_>>().join(", "));
    };
    match &read_input(host.vm, &found)?.bytes[..] {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            bail!("Could not read {found}: its byte order mark says UTF-16, which needs binary_file")
        }
        [0xEF, 0xBB, 0xBF, bytes @ ..] | bytes => Ok(text_or_bytes(bytes)),
    }
}

#[builtin]
fn binary_file(host: &mut Host, path: &str) -> Result<Value> {
    let Some(found) = host.vm.module_file("files", path) else {
        bail!("binary_file(): The given file '{path}' does not exist");
    };
    Ok(Value::Binary(read_input(host.vm, &found)?.bytes.as_slice().into()))
}

#[builtin]
fn find_file(host: &mut Host, #[ty("Variant[String, Array[String]]")] paths: &[Value]) -> Value {
    first_existing(host.vm, "files", &flatten(paths)).into()
}

#[builtin]
fn find_template(host: &mut Host, #[ty("Variant[String, Array[String]]")] paths: &[Value]) -> Value {
    first_existing(host.vm, "templates", &flatten(paths)).into()
}

#[builtin]
fn module_directory(host: &mut Host, #[ty("Variant[String, Array[String]]")] names: &[Value]) -> Value {
    flatten(names).iter().find_map(|name| host.vm.module_folder(name.as_str()?)).into()
}

/// What a program prints.
#[builtin(legacy)]
fn generate(host: &mut Host, program: &str, arguments: &[Value]) -> Result<Value> {
    if !program.starts_with('/') {
        bail!("Generators must be fully qualified");
    }
    if !program.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-/_.+".contains(&byte)) {
        bail!("Generators can only contain alphanumerics, file separators, and dashes");
    }
    if program.contains("..") {
        bail!("Can not use generators with '..' in them.");
    }
    let arguments: Vec<EcoString> = flatten(arguments).iter().map(|argument| argument.to_s().into()).collect();
    let failure = |cause: String| Error::failed(format!("Failed to execute generator {program}: {cause}"));
    let output =
        host.vm.world.run(program, &arguments, host.usage == Use::Kept).map_err(|error| failure(error.to_string()))?;
    match output.status {
        0 => Ok(text_or_bytes(&output.text)),
        status => Err(failure(format!("it returned {status}: {}", String::from_utf8_lossy(&output.text).trim_end()))),
    }
}

fn first_existing(vm: &mut Vm, section: &str, references: &[Value]) -> Option<EcoString> {
    references.iter().find_map(|reference| vm.module_file(section, reference.as_str()?))
}

/// Reads a file whose content goes into the catalog.
pub fn read_input(vm: &mut Vm, path: &str) -> Result<Arc<File>> {
    let file = vm.read(path)?.ok_or_else(|| Error::failed(format!("Could not read {path}: it is not a file")))?;
    vm.note_file(path, file.digest);
    Ok(file)
}

pub fn text_or_bytes(bytes: &[u8]) -> Value {
    str::from_utf8(bytes).map_or_else(|_| Value::Bytes(bytes.into()), Value::from)
}
