//! HOCON's syntax.

use super::{MAX_OVERRIDES, Node, Offset};
use bunraku_value::{EcoString, Value};
use bunraku_yaml::{Error, Position};
use indexmap::IndexMap;

const MAX_DEPTH: usize = 100;
const RESERVED: &str = "$\"{}[]:=,+#`^?!@*&\\";

pub fn parse(text: &str) -> Result<Node, Error> {
    let mut parser = Parser { text, rest: text, path: Vec::new(), depth: 0 };
    parser.skip_lines();
    let root = if parser.eat("{") { parser.object("}")? } else { parser.object("")? };
    parser.skip_lines();
    if parser.rest.is_empty() { Ok(root) } else { Err(parser.expected("the end of the file")) }
}

struct Parser<'text> {
    text: &'text str,
    rest: &'text str,
    /// The keys that lead to the value being read.
    path: Vec<EcoString>,
    depth: usize,
}

impl<'text> Parser<'text> {
    fn offset(&self) -> Offset {
        self.text.len() - self.rest.len()
    }

    fn position(&self) -> Position {
        Position::of(self.text.as_bytes(), self.offset())
    }

    fn expected(&self, what: &str) -> Error {
        Error::invalid(format!("expecting {what}"), self.position())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'text str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'text str {
        self.take(self.rest.find(|c| !accept(c)).unwrap_or(self.rest.len()))
    }

    fn blanks(&mut self) -> &'text str {
        self.take_while(|c| c.is_whitespace() && c != '\n')
    }

    /// Skips blanks and comments, and tells whether a line ended among them.
    fn skip_lines(&mut self) -> bool {
        let mut ended = false;
        loop {
            ended |= self.take_while(char::is_whitespace).contains('\n');
            if !self.eat("#") && !self.eat("//") {
                return ended;
            }
            self.take_while(|c| c != '\n');
        }
    }

    fn unquoted(&mut self) -> &'text str {
        let word = self.rest.split(|c: char| c.is_whitespace() || RESERVED.contains(c)).next().unwrap_or_default();
        let mut length = word.find("//").unwrap_or(word.len());
        // A number's exponent may have a plus sign.
        if word.ends_with(['e', 'E']) && word.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            let exponent = self.rest[length..].strip_prefix('+').unwrap_or_default();
            let digits = exponent.bytes().take_while(u8::is_ascii_digit).count();
            length += if digits > 0 { digits + 1 } else { 0 };
        }
        self.take(length)
    }

    fn quoted(&mut self) -> Result<EcoString, Error> {
        if self.eat("\"\"\"") {
            let end = self.rest.find("\"\"\"").ok_or_else(|| self.expected("the closing triple quote"))?;
            let quotes = self.rest[end..].bytes().take_while(|&byte| byte == b'"').count();
            let text = self.take(end + quotes - 3);
            self.take(3);
            return Ok(text.into());
        }
        let mut escaped = false;
        let is_closing = |c| {
            !std::mem::replace(&mut escaped, false) && {
                escaped = c == '\\';
                c == '"'
            }
        };
        let end = self.rest[1..].find(is_closing).ok_or_else(|| self.expected("the closing quote"))?;
        match bunraku_yaml::from_json(&self.rest.as_bytes()[..end + 2]) {
            Ok(Value::Str(text)) => {
                self.take(end + 2);
                Ok(text)
            }
            _ => Err(self.expected("a valid quoted string")),
        }
    }

    /// A key such as `a."b.c"`.
    fn key_path(&mut self) -> Result<Vec<EcoString>, Error> {
        let (mut path, mut current) = (Vec::new(), None::<EcoString>);
        self.blanks();
        loop {
            let blank = self.blanks();
            if self.rest.starts_with('"') {
                let text = self.quoted()?;
                current.get_or_insert_default().extend([blank, &text]);
                continue;
            }
            let word = self.unquoted();
            if word.is_empty() {
                path.push(current.ok_or_else(|| self.expected("a field name"))?);
                return Ok(path);
            }
            for (index, piece) in [blank, word].concat().split('.').enumerate() {
                if index > 0 {
                    path.push(current.take().ok_or_else(|| self.expected("a name before each period"))?);
                }
                if !piece.is_empty() {
                    current.get_or_insert_default().push_str(piece);
                }
            }
        }
    }

    /// Reads members up to `close`; the empty string stands for the end of the file.
    fn members(&mut self, close: &str, mut member: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let mut separated = true;
        self.skip_lines();
        while !(if close.is_empty() { self.rest.is_empty() } else { self.eat(close) }) {
            if !separated {
                return Err(self.expected("a comma, a new line or a closing bracket"));
            }
            member(self)?;
            separated = self.skip_lines() | self.eat(",");
            self.skip_lines();
        }
        Ok(())
    }

    fn object(&mut self, close: &str) -> Result<Node, Error> {
        let mut fields: IndexMap<EcoString, Node> = IndexMap::new();
        self.members(close, |parser| {
            let (key, node) = parser.field()?;
            match fields.get_mut(&key) {
                Some(slot) => {
                    let too_often = || format!("a field is set more than {MAX_OVERRIDES} times");
                    let merged = node.over(std::mem::replace(slot, Node::List(Vec::new())));
                    *slot = merged.ok_or_else(|| Error::unsupported(too_often(), parser.position()))?;
                }
                None => drop(fields.insert(key, node)),
            }
            Ok(())
        })?;
        Ok(Node::Object(fields))
    }

    fn field(&mut self) -> Result<(EcoString, Node), Error> {
        if self.rest.strip_prefix("include").is_some_and(|rest| rest.starts_with(char::is_whitespace)) {
            return Err(Error::unsupported("include is not supported", self.position()));
        }
        let keys = self.key_path()?;
        self.skip_lines();
        let at = self.offset();
        let appends = self.eat("+=");
        if !(appends || self.eat("=") || self.eat(":") || self.rest.starts_with('{')) {
            return Err(self.expected("'=', ':' or '{' after a key"));
        }
        self.skip_lines();
        let outer = self.path.len();
        self.path.extend(keys);
        let mut node = self.value()?;
        if appends {
            node = Node::Concatenation(vec![Node::Earlier { optional: true, at }, Node::List(vec![node])], at);
        }
        let inner = self.path.drain(outer + 1..).rev();
        let node = inner.fold(node, |node, key| Node::Object(IndexMap::from([(key, node)])));
        Ok((self.path.pop().unwrap_or_default(), node))
    }

    fn value(&mut self) -> Result<Node, Error> {
        if self.depth + self.path.len() > MAX_DEPTH {
            return Err(Error::unsupported("values are nested too deeply", self.position()));
        }
        self.depth += 1;
        let (at, mut parts, mut blank) = (self.offset(), Vec::new(), "");
        while let Some(part) = self.part()? {
            parts.extend((!blank.is_empty()).then(|| Node::Blank(blank.into())));
            parts.push(part);
            blank = self.blanks();
        }
        self.depth -= 1;
        match parts.len() {
            0 | 1 => parts.pop().ok_or_else(|| self.expected("a value")),
            _ => Ok(Node::Concatenation(parts, at)),
        }
    }

    fn part(&mut self) -> Result<Option<Node>, Error> {
        let at = self.offset();
        Ok(Some(if self.eat("{") {
            self.object("}")?
        } else if self.eat("[") {
            let mut items = Vec::new();
            self.members("]", |parser| parser.value().map(|item| items.push(item)))?;
            Node::List(items)
        } else if self.eat("${") {
            let optional = self.eat("?");
            let path = self.key_path()?;
            if !self.eat("}") {
                return Err(self.expected("'}' to close the substitution"));
            }
            if path == self.path { Node::Earlier { optional, at } } else { Node::Substitution { path, optional, at } }
        } else if self.rest.starts_with('"') {
            let text = self.quoted()?;
            Node::Scalar(text.clone().into(), text)
        } else {
            match self.unquoted() {
                "" => return Ok(None),
                word => Node::Scalar(self.literal(word)?, word.into()),
            }
        }))
    }

    fn literal(&self, word: &str) -> Result<Value, Error> {
        let is_numeric = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            && !word.ends_with('.')
            && !word.contains(".e");
        Ok(match (word, word.parse::<i64>(), word.parse::<f64>()) {
            ("true" | "false", ..) => (word == "true").into(),
            ("null", ..) => Value::Undef,
            (_, Ok(number), _) => number.into(),
            (_, _, Ok(number)) if is_numeric && number.abs() >= i64::MAX as f64 => {
                return Err(Error::unsupported("an integer does not fit in 64 bits", self.position()));
            }
            // A float without a fraction is an integer here.
            (_, _, Ok(number)) if is_numeric && number.fract() == 0.0 => (number as i64).into(),
            (_, _, Ok(number)) if is_numeric => number.into(),
            _ => word.into(),
        })
    }
}
