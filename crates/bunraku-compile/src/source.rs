//! Manifests and templates as text and as trees, parsed once for all nodes.

use crate::vm::Vm;
use bunraku_syntax::ast::{Program, Span, Template};
use bunraku_syntax::{Dialect, Options, SyntaxError, Warning};
use bunraku_value::{EcoString, Error, Location, Regexp, Result};
use bunraku_world::{Digest, File};
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// Parsed code and data, by content. One serves every environment of a run.
#[derive(Default)]
pub struct Shared {
    programs: Parses<Program>,
    templates: Parses<Template>,
    hiera: Arc<bunraku_hiera::Shared>,
}

impl Shared {
    pub fn hiera(&self) -> &Arc<bunraku_hiera::Shared> {
        &self.hiera
    }
}

/// The content, the Puppet version, and the name that its place in a module gives it.
type ParseKey = (Digest, Dialect, Option<EcoString>);
type Parse<T> = Result<Arc<T>, SyntaxError>;

struct Parses<T>(RwLock<FxHashMap<ParseKey, Arc<OnceLock<Parse<T>>>>>);

impl<T> Default for Parses<T> {
    fn default() -> Self {
        Parses(RwLock::default())
    }
}

impl<T> Parses<T> {
    fn get(&self, key: ParseKey, parse: impl FnOnce() -> Parse<T>) -> Parse<T> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let slot = known
            .unwrap_or_else(|| self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone());
        slot.get_or_init(parse).clone()
    }
}

/// A file that this compile has read code from.
pub struct Source {
    pub path: EcoString,
    /// Relative to the root, if it lies there.
    pub portable_path: EcoString,
    /// `None` outside modules.
    pub module: Option<EcoString>,
    file: Arc<File>,
}

/// It counts from one, so that an optional position takes no more room than a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(NonZeroU32);

impl Default for SourceId {
    fn default() -> Self {
        SourceId(NonZeroU32::MIN)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub source: SourceId,
    pub span: Span,
}

pub fn file_from_text(text: &str) -> Arc<File> {
    Arc::new(File { bytes: text.into(), digest: Digest::of(text.as_bytes()) })
}

impl Vm<'_> {
    pub fn add_source(&mut self, path: EcoString, module: Option<EcoString>, file: Arc<File>) -> SourceId {
        let portable_path = self.world.tree().portable(&path).into();
        self.sources.push(Source { path, portable_path, module, file });
        SourceId(NonZeroU32::MIN.saturating_add(self.sources.len() as u32 - 1))
    }

    pub fn source_of(&self, id: SourceId) -> &Source {
        &self.sources[id.0.get() as usize - 1]
    }

    pub fn read(&self, path: &str) -> Result<Option<Arc<File>>> {
        self.world.file(path).map_err(|error| Error::failed(format!("Could not read {path}: {error}")))
    }

    pub fn position(&self, span: Span) -> Position {
        Position { source: self.source, span }
    }

    pub fn locate(&self, position: Position) -> Location {
        let source = self.source_of(position.source);
        let column = str::from_utf8(&source.file.bytes).ok().map(|text| bunraku_syntax::column(text, position.span));
        Location { file: source.path.clone(), line: position.span.line, column }
    }

    pub fn syntax_options<'o>(&self, module_file: Option<&'o str>) -> Options<'o> {
        let dialect = if self.settings.is_strict() { Dialect::Puppet8 } else { Dialect::Puppet7 };
        let check_regex = |pattern: &str| Regexp::new(pattern).map(drop).map_err(|error| error.message.clone());
        Options { dialect, module_file, check_regex: Some(check_regex) }
    }

    /// `module_file` is the file's path from the folder that holds its module.
    pub fn parse_program(&mut self, id: SourceId, module_file: Option<EcoString>) -> Result<Arc<Program>> {
        let program = self.parse(id, module_file, &self.environment.shared.programs, bunraku_syntax::parse_program)?;
        self.report_warnings(id, &program.warnings);
        Ok(program)
    }

    pub fn parse_template(&mut self, id: SourceId) -> Result<Arc<Template>> {
        let template = self.parse(id, None, &self.environment.shared.templates, bunraku_syntax::parse_template)?;
        self.report_warnings(id, &template.warnings);
        Ok(template)
    }

    fn parse<T>(
        &self,
        source: SourceId,
        module_file: Option<EcoString>,
        parses: &Parses<T>,
        parser: fn(&str, Options) -> Result<T, SyntaxError>,
    ) -> Result<Arc<T>> {
        let Source { file, path, .. } = self.source_of(source);
        let options = self.syntax_options(module_file.as_deref());
        let parse = parses.get((file.digest, options.dialect, module_file.clone()), || {
            let text = str::from_utf8(&file.bytes).map_err(|error| not_text(&file.bytes[..error.valid_up_to()]))?;
            parser(text, options).map(Arc::new)
        });
        parse.map_err(|error| match error.span {
            Some(span) => Error::failed(error.message).at(|| self.locate(Position { source, span })),
            None => Error::failed(format!("{} (file: {path})", error.message)),
        })
    }

    fn report_warnings(&mut self, source: SourceId, warnings: &[Warning]) {
        for warning in warnings {
            self.warn(Some(Position { source, span: warning.span }), warning.message.clone());
        }
    }
}

fn not_text(valid: &[u8]) -> SyntaxError {
    let line = valid.iter().filter(|byte| **byte == b'\n').count() as u32 + 1;
    SyntaxError { message: "The file is not valid UTF-8".into(), span: Some(Span { start: valid.len() as u32, line }) }
}
