//! Regular expressions with Ruby's syntax and meaning. No other module knows the engine.

mod dialect;

use crate::{EcoString, Error, Result, Value, limits};
use dialect::Rewrites;
use ferroni::oniguruma::{
    ONIG_OPTION_DIGIT_IS_ASCII, ONIG_OPTION_SPACE_IS_ASCII, ONIG_OPTION_WORD_IS_ASCII,
    ONIGERR_TARGET_OF_REPEAT_OPERATOR_INVALID,
};
use ferroni::prelude::{Regex, RegexError, SearchOptions, Syntax};
use rustc_hash::FxHashMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

/// Stops runaway backtracking within a second or so.
const LIMITS: SearchOptions = SearchOptions::new()
    .retry_limit_in_match(20_000_000)
    .retry_limit_in_search(100_000_000)
    .match_stack_limit(10_000_000);

/// Patterns built from facts differ on every node, so the cache starts afresh at this size.
const CACHE_CAPACITY: usize = 8192;
const LONGEST_REMEMBERED: usize = 256;

static CACHE: LazyLock<RwLock<FxHashMap<(EcoString, RegexpFlags), Regexp>>> = LazyLock::new(Default::default);

/// A compiled pattern; cheap to clone.
#[derive(Clone)]
pub struct Regexp(Arc<Compiled>);

struct Compiled {
    source: EcoString,
    flags: RegexpFlags,
    /// Reads every class as ASCII, which is quick to build and exact for most patterns and for all ASCII text.
    ascii: Regex,
    /// For other text, where the pattern has a class or a word boundary that Ruby reads as Unicode.
    unicode: Option<OnceLock<Result<Regex>>>,
    verdicts: RwLock<FxHashMap<EcoString, bool>>,
}

/// Ruby's `i`, `m` and `x`. A Puppet literal has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegexpFlags {
    pub ignore_case: bool,
    pub multiline: bool,
    pub extended: bool,
}

/// Where a pattern matched.
#[derive(Debug)]
pub struct Match<'t> {
    captures: ferroni::prelude::Captures<'t>,
}

impl Regexp {
    /// Compiles `source`, or finds it compiled.
    pub fn new(source: &str) -> Result<Regexp> {
        Regexp::with_flags(source, RegexpFlags::default())
    }

    pub fn with_flags(source: &str, flags: RegexpFlags) -> Result<Regexp> {
        let key = (EcoString::from(source), flags);
        if let Some(known) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(known.clone());
        }
        let regexp = Regexp(Arc::new(Compiled {
            source: key.0.clone(),
            flags,
            ascii: compile(source, flags, false)?,
            unicode: dialect::has_unicode_classes(source).then(OnceLock::new),
            verdicts: RwLock::default(),
        }));
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() >= CACHE_CAPACITY {
            cache.clear();
        }
        cache.insert(key, regexp.clone());
        Ok(regexp)
    }

    /// Ruby's `Regexp.escape`.
    pub fn escape(text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            match character {
                '\n' => escaped.push_str("\\n"),
                '\t' => escaped.push_str("\\t"),
                '\r' => escaped.push_str("\\r"),
                '\x0c' => escaped.push_str("\\f"),
                '\x0b' => escaped.push_str("\\v"),
                special if "[]{}()|-*.\\?+^$# ".contains(special) => escaped.extend(['\\', special]),
                plain => escaped.push(plain),
            }
        }
        escaped
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn flags(&self) -> RegexpFlags {
        self.0.flags
    }

    pub fn has_named_groups(&self) -> bool {
        self.0.ascii.capture_names().any(|name| name.is_some())
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.0.ascii.capture_names().any(|known| known == Some(name))
    }

    pub fn is_match(&self, text: &str) -> Result<bool> {
        self.engine_for(text)?.is_match_with(text, LIMITS).map_err(|error| self.gave_up(&error))
    }

    /// For a pattern that meets the same texts on every node, as those in types do.
    pub fn is_match_remembered(&self, text: &str) -> Result<bool> {
        let verdicts = &self.0.verdicts;
        if let Some(verdict) = verdicts.read().unwrap_or_else(PoisonError::into_inner).get(text) {
            return Ok(*verdict);
        }
        let verdict = self.is_match(text)?;
        if text.len() <= LONGEST_REMEMBERED {
            let mut verdicts = verdicts.write().unwrap_or_else(PoisonError::into_inner);
            if verdicts.len() >= CACHE_CAPACITY {
                verdicts.clear();
            }
            verdicts.insert(text.into(), verdict);
        }
        Ok(verdict)
    }

    /// The values of `$0`, `$1` and so on for the first match; a group that took no part is undef.
    pub fn captures(&self, text: &str) -> Result<Option<Vec<Value>>> {
        Ok(self.find_at(text, 0)?.map(|found| found.groups().map(Value::from).collect()))
    }

    /// The first match that begins at byte `start` or later. Anchors and look-behind see the whole text.
    pub fn find_at<'t>(&self, text: &'t str, start: usize) -> Result<Option<Match<'t>>> {
        let found = self.engine_for(text)?.captures_at_with(text, start, LIMITS);
        Ok(found.map_err(|error| self.gave_up(&error))?.map(|captures| Match { captures }))
    }

    fn engine_for(&self, text: &str) -> Result<&Regex> {
        limits::count_step()?;
        let Compiled { source, flags, ascii, unicode, .. } = &*self.0;
        let Some(unicode) = unicode.as_ref().filter(|_| !text.is_ascii()) else { return Ok(ascii) };
        unicode.get_or_init(|| compile(source, *flags, true)).as_ref().map_err(Error::clone)
    }

    fn gave_up(&self, error: &RegexError) -> Error {
        Error::runaway(format!(
            "Matching /{}/ takes too long, and passed the limit on backtracking ({error})",
            self.source()
        ))
    }
}

fn compile(source: &str, flags: RegexpFlags, unicode: bool) -> Result<Regex> {
    let build = |wrap_anchors| {
        let pattern =
            dialect::translate(source, flags.extended, Rewrites { spell_out_classes: unicode, wrap_anchors })?;
        let builder = Regex::builder(&pattern)
            .syntax_mode(Syntax::Ruby)
            .case_insensitive(flags.ignore_case)
            .dot_matches_newline(flags.multiline)
            .extended(flags.extended);
        let ascii = ONIG_OPTION_WORD_IS_ASCII | ONIG_OPTION_DIGIT_IS_ASCII | ONIG_OPTION_SPACE_IS_ASCII;
        Ok::<_, Error>(if unicode { builder } else { builder.option(ascii) }.build())
    };
    // Wrapped anchors would hide the engine's shortcuts from every other pattern.
    let built = match build(false)? {
        Err(error) if error.code() == ONIGERR_TARGET_OF_REPEAT_OPERATOR_INVALID => build(true)?,
        built => built,
    };
    built.map_err(|error| match error {
        RegexError::Syntax { message, .. } | RegexError::Encoding { message, .. } => {
            Error::failed(format!("{message}: /{source}/"))
        }
        limit => Error::unsupported(format!("Compiling /{source}/: {limit}")),
    })
}

impl<'t> Match<'t> {
    /// The bytes that the whole pattern matched.
    pub fn range(&self) -> Range<usize> {
        self.captures.get(0).map_or(0..0, |whole| whole.range())
    }

    pub fn group(&self, index: usize) -> Option<&'t str> {
        self.captures.get(index).map(|group| group.as_str())
    }

    pub fn named(&self, name: &str) -> Option<&'t str> {
        self.captures.name(name).map(|group| group.as_str())
    }

    /// The whole match, then each group.
    pub fn groups(&self) -> impl Iterator<Item = Option<&'t str>> {
        (0..self.captures.len()).map(|index| self.group(index))
    }
}

impl PartialEq for Regexp {
    fn eq(&self, other: &Regexp) -> bool {
        self.source() == other.source() && self.flags() == other.flags()
    }
}

impl Eq for Regexp {}

impl std::hash::Hash for Regexp {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}

impl fmt::Debug for Regexp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/", self.source())
    }
}
