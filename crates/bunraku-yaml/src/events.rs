//! A safe view of libyaml's event parser, which is the one that Psych uses.
#![allow(unsafe_code)]

use crate::{Error, Mode, Position};
use bunraku_value::{EcoString, eco_format};
use libyaml_rs as sys;
use std::ffi::CStr;
use std::mem::MaybeUninit;

pub enum Event {
    Scalar {
        text: EcoString,
        plain: bool,
        properties: Properties,
    },
    SequenceStart(Properties),
    MappingStart(Properties),
    Alias(EcoString),
    /// The start of the stream or of a document.
    Start,
    /// The end of the innermost collection, document or stream.
    End,
}

pub struct Properties {
    pub anchor: Option<EcoString>,
    pub tag: Option<EcoString>,
}

pub struct Parser<'text> {
    /// The parser points to itself, so it stays behind a raw pointer.
    raw: *mut sys::yaml_parser_t,
    text: &'text [u8],
}

impl<'text> Parser<'text> {
    pub fn new(text: &'text [u8], mode: Mode) -> Self {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast::<sys::yaml_parser_t>();
        // SAFETY: `raw` is a fresh allocation, which the first call initialises; it cannot fail, because the library
        // aborts when memory runs out. `text` outlives the parser.
        unsafe {
            let _ = sys::yaml_parser_initialize(raw);
            if mode == Mode::Data {
                sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            }
            sys::yaml_parser_set_input_string(raw, text.as_ptr(), text.len() as u64);
        }
        Parser { raw, text }
    }

    pub fn next_event(&mut self) -> Result<(Event, Position), Error> {
        let mut event = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised. A successful call fills `event`, which is copied and then freed once.
        unsafe {
            if !sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).ok {
                return Err(self.error());
            }
            let event = event.assume_init_mut();
            let copy = (copy_event(event), position(event.start_mark));
            sys::yaml_event_delete(event);
            Ok(copy)
        }
    }

    fn error(&self) -> Error {
        // SAFETY: the parser is initialised, and both texts are null or static C strings.
        let (parser, problem, context) = unsafe {
            let parser = &*self.raw;
            (parser, copy_text(parser.problem.cast()).unwrap_or_default(), copy_text(parser.context.cast()))
        };
        if parser.error == sys::YAML_READER_ERROR {
            let cause = if std::str::from_utf8(self.text).is_err() { " (the file is not valid UTF-8)" } else { "" };
            return Error::invalid(
                format!("{problem}{cause}"),
                Position::of(self.text, parser.problem_offset as usize),
            );
        }
        let (found, opened) = (position(parser.problem_mark), position(parser.context_mark));
        let problem = self.invisible_cause(found).map_or(problem.clone(), |cause| eco_format!("{problem} ({cause})"));
        match context {
            None => Error::invalid(problem, found),
            Some(context) if found.line == opened.line => Error::invalid(format!("{problem} {context}"), opened),
            Some(context) => Error::invalid(format!("{problem} on line {} {context}", found.line), opened),
        }
    }

    /// Looks on the line of an error, and the one before, for a character that passes for a space.
    fn invisible_cause(&self, at: Position) -> Option<String> {
        let text = String::from_utf8_lossy(self.text);
        let mut lines = text.lines().zip(1..=at.line).filter(|(_, number)| number + 1 >= at.line);
        lines.find_map(|(line, number)| match line.trim_start_matches(' ') {
            indented if indented.starts_with('\t') => Some(format!("line {number} is indented with a tab")),
            other => other.contains('\u{A0}').then(|| format!("line {number} has a no-break space")),
        })
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `raw` came from a box in `new`, is initialised, and is not used again.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

fn position(mark: sys::yaml_mark_t) -> Position {
    Position::from_zero_based(mark.line, mark.column)
}

/// # Safety
/// `event` must be as the parser filled it, so that its type tells which member of the union is valid.
unsafe fn copy_event(event: &sys::yaml_event_t) -> Event {
    // SAFETY: see above.
    unsafe {
        let properties = |anchor, tag| Properties { anchor: copy_text(anchor), tag: copy_text(tag) };
        match event.type_ {
            sys::YAML_SCALAR_EVENT => {
                let scalar = event.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                Event::Scalar {
                    text: String::from_utf8_lossy(bytes).as_ref().into(),
                    plain: scalar.style == sys::YAML_PLAIN_SCALAR_STYLE,
                    properties: properties(scalar.anchor, scalar.tag),
                }
            }
            sys::YAML_SEQUENCE_START_EVENT => {
                Event::SequenceStart(properties(event.data.sequence_start.anchor, event.data.sequence_start.tag))
            }
            sys::YAML_MAPPING_START_EVENT => {
                Event::MappingStart(properties(event.data.mapping_start.anchor, event.data.mapping_start.tag))
            }
            sys::YAML_ALIAS_EVENT => Event::Alias(copy_text(event.data.alias.anchor).unwrap_or_default()),
            sys::YAML_STREAM_START_EVENT | sys::YAML_DOCUMENT_START_EVENT => Event::Start,
            _ => Event::End,
        }
    }
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn copy_text(text: *const u8) -> Option<EcoString> {
    // SAFETY: see above.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().as_ref().into())
}
