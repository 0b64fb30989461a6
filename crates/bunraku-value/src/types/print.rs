//! Types as Puppet prints them, with the values inside them written as source code.

use super::{Alias, Bounds, Callable, Kind, Member, Object, Size, Type, TypeSet, builtin};
use crate::text::reference_name;
use crate::{Map, Value, puppet_quote};
use std::fmt;

/// Puppet breaks an indented array into lines at this width.
const LINE_WIDTH: usize = 100;

impl Type {
    /// With every alias and object type by its name alone.
    pub fn to_short_string(&self) -> String {
        Printer::default().finish(|printer| printer.ty(self))
    }

    /// With the aliases inside it spelt out, as in `Array[Port = Integer[0, 65535]]`.
    pub fn to_expanded_string(&self) -> String {
        Printer { expand: true, ..Printer::default() }.finish(|printer| printer.ty(self))
    }
}

/// Ruby's `to_s`, which interpolation uses: an alias, an object type or a type set is spelt out, unless it stands
/// inside another type.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.kind() {
            Kind::Alias(_) | Kind::Object(_) | Kind::TypeSet(_) => self.to_expanded_string(),
            _ => self.to_short_string(),
        })
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_short_string())
    }
}

impl Object {
    /// One attribute a line, starting at `level` steps of two spaces.
    pub fn to_indented_string(&self, level: usize) -> String {
        Printer { indent: Some(level), ..Printer::default() }.finish(|printer| printer.object(self))
    }
}

/// As in `Deferred({'name' => 'now'})`.
impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Printer::default().finish(|printer| printer.object(self)))
    }
}

pub(super) fn source_list(values: &[Value]) -> String {
    Printer::default().finish(|printer| printer.list(values))
}

#[derive(Default)]
struct Printer {
    out: String,
    expand: bool,
    indent: Option<usize>,
    /// The aliases being spelt out, which print by name inside themselves.
    open: Vec<Type>,
    /// The type set being spelt out, whose types print by their short names.
    set: Option<TypeSet>,
}

impl Printer {
    fn finish(mut self, write: impl FnOnce(&mut Printer)) -> String {
        write(&mut self);
        self.out
    }

    fn ty(&mut self, ty: &Type) {
        let short_name = self.set.as_ref().and_then(|set| set.name_of(ty));
        match ty.kind() {
            Kind::Alias(alias) if self.expand && self.set.is_none() => self.alias(ty, alias, false),
            Kind::Alias(alias) if self.expand && short_name.as_ref().is_some_and(|name| !name.contains("::")) => {
                self.alias(ty, alias, true)
            }
            Kind::Object(object) if self.expand => {
                self.expand = false;
                self.definition("Object", &object.to_hash(short_name.is_none()));
                self.expand = true;
            }
            Kind::Alias(_) | Kind::Object(_) => self.out += short_name.as_deref().unwrap_or(ty.name()),
            Kind::TypeSet(set) => {
                let outer = self.set.replace(set.clone());
                self.definition("TypeSet", &set.to_hash());
                self.set = outer;
            }
            Kind::Class(Some(name)) => self.out.extend(["Class[", name, "]"]),
            Kind::Resource(resource) => {
                self.out += &reference_name(resource.type_name.as_deref().unwrap_or("Resource"));
                self.parameters(resource.title.clone().map(Value::Str).as_slice());
            }
            _ => {
                self.out += ty.name();
                self.parameters(&parameters(ty));
            }
        }
    }

    fn alias(&mut self, ty: &Type, alias: &Alias, is_in_set: bool) {
        let is_builtin = builtin::ALIASES.iter().any(|(name, _)| alias.name == *name);
        match alias.target() {
            Some(target) if !is_builtin && !self.open.contains(ty) => {
                if !is_in_set {
                    self.out.extend([&alias.name, " = "]);
                }
                self.open.push(ty.clone());
                self.ty(target);
                self.open.pop();
            }
            _ => self.out += &alias.name,
        }
    }

    /// Keywords are bare, and the names of members quoted.
    fn definition(&mut self, family: &str, entries: &Map) {
        self.out.extend([family, "["]);
        self.record(entries, |printer, keyword, value| match (keyword, value) {
            ("types" | "references", Value::Hash(types)) => printer.record(types, |printer, _, ty| printer.value(ty)),
            ("attributes" | "functions", Value::Hash(members)) => {
                printer.lines(['{', '}'], members.iter(), |printer, (name, spec)| printer.member(name, spec));
            }
            _ => printer.value(value),
        });
        self.out.push(']');
    }

    fn member(&mut self, name: &Value, spec: &Value) {
        self.value(name);
        self.out += " => ";
        let Value::Hash(details) = spec else { return self.value(spec) };
        self.record(details, |printer, keyword, value| match keyword {
            "kind" => value.write_text(&mut printer.out),
            _ => printer.value(value),
        });
    }

    /// A hash whose keys are bare words.
    fn record(&mut self, entries: &Map, write: impl Fn(&mut Printer, &str, &Value)) {
        self.lines(['{', '}'], entries.iter(), |printer, (key, value)| {
            let key = key.as_str().unwrap_or_default();
            printer.out.extend([key, " => "]);
            write(printer, key, value);
        });
    }

    fn parameters(&mut self, values: &[Value]) {
        if !values.is_empty() {
            self.list(values);
        }
    }

    fn list(&mut self, values: &[Value]) {
        self.out.push('[');
        for (index, value) in values.iter().enumerate() {
            self.out += if index == 0 { "" } else { ", " };
            self.value(value);
        }
        self.out.push(']');
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Undef => self.out += "undef",
            Value::Str(text) => self.out += &puppet_quote(text),
            Value::Bytes(bytes) => self.out += &puppet_quote(&String::from_utf8_lossy(bytes)),
            Value::Array(items) if self.indent.is_some_and(|level| is_long(items, level)) => {
                self.lines(['[', ']'], items.iter(), Printer::value);
            }
            Value::Array(items) => self.list(items),
            Value::Hash(entries) => self.hash(entries),
            Value::Type(ty) => self.ty(ty),
            Value::Object(object) => self.object(object),
            Value::Timestamp(_) | Value::Timespan(_) | Value::SemVer(_) | Value::SemVerRange(_) => {
                self.out += &format!("'{}'", value.to_s());
            }
            Value::Uri(uri) => self.out.extend(["URI(", &puppet_quote(&uri.to_string()), ")"]),
            Value::Sensitive(_) | Value::Binary(_) | Value::Iterator(_) | Value::Reference(_) => {
                self.out += "Instance of ";
                self.ty(&Type::of_reduced(value));
            }
            Value::Default | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Symbol(_) | Value::Regexp(_) => {
                value.write_text(&mut self.out);
            }
        }
    }

    fn object(&mut self, object: &Object) {
        self.out.extend([object.type_name(), "("]);
        self.hash(&object.init_hash());
        self.out.push(')');
    }

    fn hash(&mut self, entries: &Map) {
        self.lines(['{', '}'], entries.iter(), |printer, (key, value)| {
            printer.value(key);
            printer.out += " => ";
            printer.value(value);
        });
    }

    /// One item a line when indenting, and otherwise all on one.
    fn lines<T>(&mut self, [open, close]: [char; 2], items: impl Iterator<Item = T>, write: impl Fn(&mut Printer, T)) {
        let outer = self.indent;
        let line = |level: usize| format!("\n{}", "  ".repeat(level));
        self.indent = outer.map(|level| level + 1);
        self.out.push(open);
        for (index, item) in items.enumerate() {
            match (self.indent, index) {
                (None, 0) => {}
                (None, _) => self.out += ", ",
                (Some(level), 0) => self.out += &line(level),
                (Some(level), _) => self.out.extend([",", &line(level)]),
            }
            write(self, item);
        }
        self.indent = outer;
        self.out.extend(outer.map(line));
        self.out.push(close);
    }
}

fn is_long(items: &[Value], level: usize) -> bool {
    let width = |item: &Value| match item {
        Value::Undef | Value::Default | Value::Bool(_) | Value::Int(_) | Value::Float(_) => item.inspect().len(),
        Value::Str(text) => text.chars().count() + 2,
        Value::Array(items) if items.is_empty() => 2,
        Value::Hash(entries) if entries.is_empty() => 2,
        _ => LINE_WIDTH,
    };
    !items.is_empty() && items.iter().map(width).sum::<usize>() + 2 * level >= LINE_WIDTH
}

/// What stands between the brackets.
fn parameters(ty: &Type) -> Vec<Value> {
    let one = |ty: &Type| Value::Type(ty.clone());
    let sized = |types: &[Type], size: &Option<Size>| types.iter().map(one).chain(size.iter().flat_map(ends)).collect();
    let is_any = |ty: &Type| matches!(ty.kind(), Kind::Any);
    match ty.kind() {
        Kind::Boolean(Some(flag)) => vec![(*flag).into()],
        Kind::Integer(bounds) => ends(bounds),
        Kind::Float(bounds) => ends(bounds),
        Kind::Timestamp(bounds) => distinct_ends(bounds),
        Kind::Timespan(bounds) => distinct_ends(bounds),
        Kind::String(size) | Kind::Collection(size) => sized(&[], size),
        Kind::Enum { values, ignore_case } => {
            values.iter().cloned().map(Value::Str).chain(ignore_case.then_some(true.into())).collect()
        }
        Kind::Pattern(regexps) => regexps.iter().cloned().map(Value::Regexp).collect(),
        Kind::Regexp(Some(regexp)) => vec![regexp.clone().into()],
        Kind::SemVer(ranges) => ranges.iter().cloned().map(Value::SemVerRange).collect(),
        Kind::Uri(Some(parts)) => vec![parts.clone().into()],
        Kind::Array(_, size @ Some(Size::EMPTY)) | Kind::Hash(_, _, size @ Some(Size::EMPTY)) => sized(&[], size),
        Kind::Array(element, size) if size.is_some() || !is_any(element) => sized(std::slice::from_ref(element), size),
        Kind::Hash(key, value, size) if size.is_some() || !is_any(key) || !is_any(value) => {
            sized(&[key.clone(), value.clone()], size)
        }
        Kind::Tuple(types, size) if !types.is_empty() => sized(types, size),
        Kind::Struct(members) if !members.is_empty() => vec![members.iter().map(entry).collect::<Map>().into()],
        Kind::Variant(types) => types.iter().map(one).collect(),
        Kind::Optional(Some(inner)) | Kind::NotUndef(Some(inner)) => match inner.kind() {
            Kind::Literal(text) => vec![text.clone().into()],
            _ => vec![one(inner)],
        },
        Kind::Sensitive(inner) if !is_any(inner) => vec![one(inner)],
        Kind::Type(Some(inner)) | Kind::Iterable(Some(inner)) | Kind::Iterator(Some(inner)) => vec![one(inner)],
        Kind::Init(Some(inner), args) => [one(inner)].into_iter().chain(args.iter().cloned()).collect(),
        Kind::Callable(callable) => callable_parameters(callable),
        Kind::Runtime { runtime: Some(runtime), name } => vec![Value::Symbol(runtime.clone()), name.clone().into()],
        Kind::Unknown(name) => vec![name.clone().into()],
        Kind::Extension { base, parameters } => base.positional_parameters(parameters),
        _ => Vec::new(),
    }
}

fn ends<T: Copy + PartialOrd + Into<Value>>(bounds: &Bounds<T>) -> Vec<Value> {
    if bounds.is_open() {
        return Vec::new();
    }
    [bounds.min.map_or(Value::Default, Into::into)].into_iter().chain(bounds.max.map(Into::into)).collect()
}

fn distinct_ends<T: Copy + PartialOrd + Into<Value>>(bounds: &Bounds<T>) -> Vec<Value> {
    let mut ends = ends(bounds);
    ends.dedup();
    ends
}

/// The key says whether it is optional only where the value's type does not.
fn entry(member: &Member) -> (Value, Value) {
    let key = match (member.optional, member.value.accepts_undef()) {
        (true, false) => member.key_type().into(),
        (false, true) => Type::not_undef(member.key_type()).into(),
        _ => member.name.clone().into(),
    };
    (key, member.value.clone().into())
}

fn callable_parameters(callable: &Callable) -> Vec<Value> {
    let mut parameters = Vec::new();
    if let Some(Kind::Tuple(types, size)) = callable.parameters.as_ref().map(Type::kind) {
        parameters.extend(types.iter().filter(|ty| !matches!(ty.kind(), Kind::Unit)).cloned().map(Value::Type));
        parameters.extend(if types.is_empty() { Some(Size::EMPTY) } else { *size }.iter().flat_map(ends));
        parameters.extend(callable.block.clone().map(Value::Type));
    }
    match &callable.returns {
        Some(returns) => vec![parameters.into(), returns.clone().into()],
        None => parameters,
    }
}
