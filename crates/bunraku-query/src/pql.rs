//! From PQL to the AST.

use crate::{Error, Result, unsupported};
use bunraku_catalog::Data;

/// Parentheses, negations, lists and subqueries within each other.
const MAX_DEPTH: usize = 64;

const ENTITIES: [&str; 14] = [
    "catalogs",
    "edges",
    "environments",
    "events",
    "fact_contents",
    "fact_paths",
    "facts",
    "factsets",
    "inventory",
    "nodes",
    "package_inventory",
    "packages",
    "reports",
    "resources",
];
const FUNCTIONS: [&str; 6] = ["count", "avg", "sum", "min", "max", "to_string"];
const DOTTED: [&str; 3] = ["facts", "trusted", "parameters"];

pub(crate) fn parse(text: &str) -> Result<Data> {
    let mut parser = Parser { text, rest: text, depth: 0 };
    let query = parser.query()?;
    parser.skip_space();
    if parser.rest.is_empty() { Ok(query) } else { parser.expected("the end of the query") }
}

fn node(operator: &str, operands: impl IntoIterator<Item = Data>) -> Data {
    Data::Array(std::iter::once(operator.into()).chain(operands).collect())
}

struct Parser<'t> {
    text: &'t str,
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn query(&mut self) -> Result<Data> {
        self.skip_space();
        let entity = self.word();
        if !ENTITIES.contains(&entity) {
            return self.expected("an entity, such as `nodes` or `resources`");
        }
        let columns = if self.take("[") { Some(self.list("]", Self::column)?) } else { None };
        let (selecting, paging) = self.braces()?;
        let selecting = match columns {
            Some(columns) => vec![node("extract", std::iter::once(columns.into()).chain(selecting))],
            None => selecting,
        };
        Ok(node("from", std::iter::once(entity.into()).chain(selecting).chain(paging)))
    }

    /// The filter and the grouping, then the clauses that page.
    fn braces(&mut self) -> Result<(Vec<Data>, Vec<Data>)> {
        self.require("{")?;
        let (mut selecting, mut paging) = (Vec::new(), Vec::new());
        self.skip_space();
        let starts_clause = ["}", "group by", "order by", "limit ", "offset "].iter().any(|s| self.rest.starts_with(s));
        if !starts_clause {
            selecting.push(self.disjunction()?);
        }
        if self.take("group by") {
            selecting.push(node("group_by", self.list("}", Self::column)?));
            return Ok((selecting, paging));
        }
        while !self.take("}") {
            paging.push(if self.take("order by") {
                node("order_by", [self.separated(Self::ordering)?.into()])
            } else if self.take("limit") {
                node("limit", [self.number()?])
            } else if self.take("offset") {
                node("offset", [self.number()?])
            } else {
                return self.expected("`and`, `or`, `group by`, `order by`, `limit`, `offset` or `}`");
            });
        }
        Ok((selecting, paging))
    }

    fn ordering(&mut self) -> Result<Data> {
        let field = self.field()?;
        let direction = ["asc", "desc"].into_iter().find(|direction| self.take(direction)).unwrap_or("asc");
        Ok(vec![field, direction.into()].into())
    }

    fn disjunction(&mut self) -> Result<Data> {
        self.chain("or", |parser| parser.chain("and", Self::negation))
    }

    fn chain(&mut self, operator: &str, operand: impl Fn(&mut Self) -> Result<Data>) -> Result<Data> {
        let mut operands = vec![operand(self)?];
        while self.take_spaced(operator) {
            operands.push(operand(self)?);
        }
        Ok(match <[Data; 1]>::try_from(operands) {
            Ok([only]) => only,
            Err(operands) => node(operator, operands),
        })
    }

    fn negation(&mut self) -> Result<Data> {
        self.nested(|parser| {
            if parser.take("!") {
                Ok(node("not", [parser.negation()?]))
            } else if parser.take("(") {
                let inner = parser.disjunction()?;
                parser.require(")").map(|()| inner)
            } else {
                parser.condition()
            }
        })
    }

    fn condition(&mut self) -> Result<Data> {
        let subject = if self.take("[") { self.list("]", Self::field)?.into() } else { self.field()? };
        if subject.as_str().is_some_and(|name| ENTITIES.contains(&name)) && self.rest.trim_start().starts_with('{') {
            let (selecting, paging) = self.braces()?;
            return Ok(node("subquery", std::iter::once(subject).chain(selecting).chain(paging)));
        }
        let operators = ["is null", "is not null", "in", "~>", "!=", "!~", ">=", "<=", "=", "~", "<", ">"];
        let Some(operator) = operators.into_iter().find(|operator| self.take(operator)) else {
            return self.expected("an operator");
        };
        Ok(match operator {
            "is null" | "is not null" => node("null?", [subject, (operator == "is null").into()]),
            "in" if self.take("[") => node("in", [subject, node("array", [self.list("]", Self::literal)?.into()])]),
            "in" => node("in", [subject, self.query()?]),
            "!=" | "!~" => node("not", [node(operator.trim_start_matches('!'), [subject, self.literal()?])]),
            _ => node(operator, [subject, self.literal()?]),
        })
    }

    fn column(&mut self) -> Result<Data> {
        let field = self.field()?;
        if !(field.as_str().is_some_and(|name| FUNCTIONS.contains(&name)) && self.take("(")) {
            return Ok(field);
        }
        let argument = |parser: &mut Self| parser.string().transpose().unwrap_or_else(|| parser.field());
        Ok(node("function", std::iter::once(field).chain(self.list(")", argument)?)))
    }

    fn field(&mut self) -> Result<Data> {
        self.skip_space();
        let start = self.rest;
        let name = self.word();
        if name.is_empty() {
            return self.expected("a field");
        }
        self.rest = self.rest.strip_prefix('?').unwrap_or(self.rest);
        while let Some(rest) = self.rest.strip_prefix('.').filter(|_| DOTTED.contains(&name)) {
            self.rest = rest;
            self.step()?;
        }
        Ok(start[..start.len() - self.rest.len()].into())
    }

    /// One part of a dotted field.
    fn step(&mut self) -> Result<()> {
        if self.rest.starts_with("match(") {
            return unsupported("match() in a field");
        }
        if let Some(quoted) = self.rest.strip_prefix('"') {
            let ends_step = |after: &&str| after.starts_with(|next: char| next == '.' || next.is_whitespace());
            let Some(after) = quoted.match_indices('"').map(|(at, _)| &quoted[at + 1..]).find(ends_step) else {
                return self.expected("a closing quote, and then a dot or a space");
            };
            self.rest = after;
            return Ok(());
        }
        if self.take_while(|letter| !letter.is_whitespace() && !".\",[]!<=>~})".contains(letter)).is_empty() {
            return self.expected("a name after the dot");
        }
        let after_index = self
            .rest
            .strip_prefix('[')
            .and_then(|index| index.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(']'));
        self.rest = after_index.unwrap_or(self.rest);
        Ok(())
    }

    fn literal(&mut self) -> Result<Data> {
        if let Some(text) = self.string()? {
            Ok(text)
        } else if self.take("[") {
            self.nested(|parser| parser.list("]", Self::literal)).map(Data::Array)
        } else if self.take("true") {
            Ok(true.into())
        } else if self.take("false") {
            Ok(false.into())
        } else {
            self.number()
        }
    }

    fn string(&mut self) -> Result<Option<Data>> {
        self.skip_space();
        let Some(quote) = self.rest.chars().next().filter(|first| matches!(first, '"' | '\'')) else { return Ok(None) };
        let mut is_escaped = false;
        let closes = |letter: char| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && letter == '\\';
            !was_escaped && letter == quote
        };
        let Some(length) = self.rest[1..].find(closes) else { return self.expected("a string that ends") };
        let (quoted, rest) = self.rest.split_at(length + 2);
        let text = match quote {
            '"' => Data::from_json(quoted.as_bytes()).or_else(|_| self.expected("a string as JSON has them"))?,
            _ => quoted[1..=length].replace(r"\'", "'").into(),
        };
        self.rest = rest;
        Ok(Some(text))
    }

    fn number(&mut self) -> Result<Data> {
        self.skip_space();
        let digits = self.take_while(|letter| letter.is_ascii_digit() || "-+.eE".contains(letter));
        let real = || digits.parse().ok().filter(|real: &f64| real.is_finite() && digits.contains('.'));
        digits
            .parse()
            .ok()
            .map(Data::Int)
            .or_else(|| real().map(Data::Float))
            .map_or_else(|| self.expected("a value"), Ok)
    }

    /// Items up to and with `end`.
    fn list(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<Data>) -> Result<Vec<Data>> {
        if self.take(end) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        self.require(end).map(|()| items)
    }

    fn separated(&mut self, item: impl Fn(&mut Self) -> Result<Data>) -> Result<Vec<Data>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return unsupported(format_args!("nesting more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn word(&mut self) -> &'t str {
        self.take_while(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|letter| !belongs(letter)).unwrap_or(self.rest.len()));
        taken
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// A word with space on both sides.
    fn take_spaced(&mut self, word: &str) -> bool {
        let is_spaced = |text: &&str| text.starts_with(char::is_whitespace);
        let after = Some(self.rest).filter(is_spaced).and_then(|rest| rest.trim_start().strip_prefix(word));
        after.filter(is_spaced).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
        Err(Error::Invalid(format!("PQL parse error at line {line}, column {column}: expected {what}")))
    }
}
