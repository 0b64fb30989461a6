//! `bunraku lookup`.

use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{diagnostic, terminal};
use anyhow::{Result, anyhow, bail};
use bunraku_hiera::Request;
use bunraku_value::Value;
use bunraku_value::types::Type;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Of several keys, the first that has a value counts
    #[arg(value_name = "KEY", required = true)]
    keys: Vec<String>,

    /// The node whose facts steer the hierarchy; may be left out if there is only one
    #[arg(long)]
    node: Option<String>,

    /// Show every place that was searched
    #[arg(long)]
    explain: bool,

    /// Evaluate the manifests first, for a hierarchy that uses the variables they set
    #[arg(long)]
    compile: bool,

    /// How to combine the values of several levels [default: as lookup_options say, or first]
    #[arg(long, value_parser = ["first", "unique", "hash", "deep"])]
    merge: Option<String>,

    /// The value if none is found
    #[arg(long, value_name = "TEXT")]
    default: Option<String>,

    /// A data type that the value must have
    #[arg(long = "type", value_name = "TYPE")]
    value_type: Option<String>,

    /// Anything but json gives the value as YAML
    #[arg(long, default_value = "text", value_parser = ["text", "json", "markdown"])]
    format: String,

    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    let arguments: Arguments = invocation.configured_in(&arguments.shared.repo)?;
    let (request, is_json) = (arguments.request()?, arguments.format == "json");
    if arguments.shared.engine == bunraku_fleet::Engine::Puppet {
        terminal::warn("a lookup always uses the native engine");
    }
    let selection = Selection { nodes: arguments.node.iter().cloned().collect() };
    arguments.shared.with_repo(&selection, |side, members| {
        let [member] = &members[..] else { bail!("there are {} nodes: name one with --node", members.len()) };
        let lookup = side.lookup(&member.load(), &request, arguments.compile)?;
        for (level, text) in &lookup.log {
            terminal::tell(&format!("{}: {}", level.name(), side.relative(text)));
        }
        let found = lookup.found.and_then(|found| found.ok_or_else(|| request.not_found()));
        let text = match &found {
            _ if arguments.explain && is_json => side.relative(&bunraku_yaml::to_json(&lookup.explanation.to_value())),
            _ if arguments.explain => side.relative(&lookup.explanation.to_string()),
            Ok(found) if is_json => bunraku_yaml::to_json(&found.value),
            Ok(found) => bunraku_yaml::to_yaml(&found.value),
            Err(_) => String::new(),
        };
        terminal::print(text.as_bytes())?;
        let Err(error) = found else { return Ok(ExitCode::SUCCESS) };
        terminal::tell(&diagnostic::render(&side.failure(&error)));
        Ok(ExitCode::FAILURE)
    })
}

impl Arguments {
    fn request(&self) -> Result<Request> {
        let value_type = self.value_type.as_deref().map(Type::parse).transpose();
        Ok(Request {
            name: match &self.keys[..] {
                [key] => key.as_str().into(),
                keys => keys.iter().map(|key| key.as_str().into()).collect::<Vec<Value>>().into(),
            },
            value_type: value_type.map_err(|error| anyhow!("cannot use --type: {error}"))?.map(Value::Type),
            merge: self.merge.as_deref().map(Value::from),
            default: self.default.as_deref().map(Value::from),
            ..Request::default()
        })
    }
}
