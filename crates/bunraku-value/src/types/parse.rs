//! Type expressions in strings, as Ruby signatures, Hiera's `convert_to` and `Type(...)` give them.

use super::{Kind, Type, builtin};
use crate::{Error, Map, Regexp, Result, Value, bail, ops};

/// Finds a type that is not built in by its name as written.
pub type Resolver<'a> = dyn FnMut(&str) -> Result<Option<Type>> + 'a;

const STATIC_RESOURCE_TYPES: [&str; 15] = [
    "Component",
    "Exec",
    "File",
    "Filebucket",
    "Group",
    "Node",
    "Notify",
    "Package",
    "Resources",
    "Schedule",
    "Service",
    "Stage",
    "Tidy",
    "User",
    "Whit",
];

const MAX_DEPTH: usize = 128;

impl Type {
    /// Reads a type expression that names only built-in types.
    pub fn parse(text: &str) -> Result<Type> {
        Type::parse_with(text, &mut |name| bail!("Unknown type <{name}>"))
    }

    /// Reads a type expression. A name that `resolve` does not know becomes [`Kind::Unknown`].
    pub fn parse_with(text: &str, resolve: &mut Resolver) -> Result<Type> {
        match literal(text, &mut |name| Type::builtin(name).map_or_else(|| resolve(name), |ty| Ok(Some(ty))))? {
            Value::Type(ty) => Ok(ty),
            _ => Err(invalid(text)),
        }
    }

    /// For `Type(...)`, which knows neither aliases, nor `Error`, nor the resource types of modules.
    pub(super) fn parse_static(text: &str) -> Result<Type> {
        let resolve = &mut |name: &str| {
            let resource = STATIC_RESOURCE_TYPES.iter().find(|known| known.eq_ignore_ascii_case(name));
            Ok(resource
                .map(|name| Type::resource(*name, None))
                .or_else(|| Type::builtin(name).filter(|ty| ty.name() != "Error")))
        };
        literal(text, resolve)?.as_type().cloned().ok_or_else(|| invalid(text))
    }
}

/// Reads a constant expression: types, and the literals that can be their parameters.
pub(super) fn literal(text: &str, resolve: &mut Resolver) -> Result<Value> {
    // A string may use this shorthand, which the language lacks.
    let text = if text == "Array[1]" { "Array[Any, 1]" } else { text };
    let mut reader = Reader { text, rest: text, resolve };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(invalid(text)) }
}

fn invalid(text: &str) -> Error {
    Error::failed(format!("The expression <{text}> is not a valid type specification."))
}

struct Reader<'a, 'r> {
    text: &'a str,
    rest: &'a str,
    resolve: &'a mut Resolver<'r>,
}

impl<'a> Reader<'a, '_> {
    fn value(&mut self, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(Error::unsupported(format!("A type nested more than {MAX_DEPTH} deep")));
        }
        self.skip_space();
        match self.rest.chars().next() {
            Some('[') => self.list(depth).map(Value::from),
            Some('{') => self.hash(depth).map(Value::from),
            Some(quote @ ('\'' | '"')) => self.delimited(quote).map(Value::from),
            Some('/') => Regexp::new(&self.delimited('/')?).map(Value::from),
            Some('0'..='9' | '-') => {
                let digits = self.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
                ops::to_number(&digits.into()).ok_or_else(|| invalid(self.text))
            }
            Some('A'..='Z' | ':') => self.reference(depth).map(Value::from),
            Some('a'..='z' | '_') => Ok(match self.take_while(|c| is_name_part(c) || c == '-') {
                "true" => true.into(),
                "false" => false.into(),
                "undef" => Value::Undef,
                "default" => Value::Default,
                word => word.into(),
            }),
            _ => Err(invalid(self.text)),
        }
    }

    fn reference(&mut self, depth: usize) -> Result<Type> {
        let start = self.rest;
        let name = self.take_while(is_name_part);
        let base = builtin::primitive(name).map_or_else(|| (self.resolve)(name), |ty| Ok(Some(ty)))?;
        let args = if self.rest.starts_with('[') { Some(self.list(depth)?) } else { None };
        match (base, args) {
            (Some(base), Some(args)) => base.parameterize_declared(&args),
            (Some(base), None) => Ok(base),
            (None, _) => Ok(Kind::Unknown(start[..start.len() - self.rest.len()].into()).into()),
        }
    }

    /// Entries written without braces make one hash.
    fn list(&mut self, depth: usize) -> Result<Vec<Value>> {
        let (mut items, mut entries) = (Vec::new(), Map::default());
        self.sequence("[", "]", |reader| {
            let item = reader.value(depth + 1)?;
            if reader.eat("=>") {
                entries.insert(item, reader.value(depth + 1)?);
            } else {
                items.push(item);
            }
            Ok(())
        })?;
        items.extend((!entries.is_empty()).then(|| entries.into()));
        Ok(items)
    }

    fn hash(&mut self, depth: usize) -> Result<Map> {
        let mut entries = Map::default();
        self.sequence("{", "}", |reader| {
            let key = reader.value(depth + 1)?;
            reader.expect("=>")?;
            entries.insert(key, reader.value(depth + 1)?);
            Ok(())
        })?;
        Ok(entries)
    }

    fn sequence(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    /// A string or a regular expression, without its delimiters and their escapes.
    fn delimited(&mut self, delimiter: char) -> Result<String> {
        let mut characters = self.rest.chars();
        characters.next();
        let mut content = String::new();
        while let Some(character) = characters.next() {
            if character == delimiter {
                self.rest = characters.as_str();
                return Ok(content);
            }
            if character != '\\' {
                content.push(character);
                continue;
            }
            match (delimiter, characters.next()) {
                (_, None) => break,
                (_, Some(same)) if same == delimiter => content.push(same),
                ('\'' | '"', Some('\\')) => content.push('\\'),
                ('"', Some(plain @ ('$' | '\''))) => content.push(plain),
                ('"', Some('n')) => content.push('\n'),
                ('"', Some('r')) => content.push('\r'),
                ('"', Some('t')) => content.push('\t'),
                ('"', Some('s')) => content.push(' '),
                ('"', Some('u')) => return Err(Error::unsupported("A Unicode escape in a type given as a string")),
                (_, Some(other)) => content.extend(['\\', other]),
            }
        }
        Err(invalid(self.text))
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.take_while(|c| c != '\n');
            self.rest = self.rest.trim_start();
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(invalid(self.text)) }
    }
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | ':')
}
