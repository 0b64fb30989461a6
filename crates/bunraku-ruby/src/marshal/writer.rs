//! Messages to Ruby.

use super::{DEEPEST, Given, VERSION};
use bunraku_value::{Error, Kind, Reference, Result, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Arrays and hashes keep their identity, and changes to them are seen.
    Shared,
    Copied,
    /// Copied, and frozen at every depth.
    Frozen,
    /// Copied, with rich values in the forms that legacy functions get.
    Legacy,
    /// Copied, with a hole for each string that is neither empty nor a key.
    Hollow,
    /// A hash, copied with a hole for each value that [`Mode::leaves_out`].
    Outline,
}

impl Mode {
    /// Code can tell `nil`, booleans and symbols from a hole without calling a method. `NaN` is not equal to itself.
    pub fn leaves_out(value: &Value) -> bool {
        matches!(value, Value::Str(_) | Value::Int(_) | Value::Array(_) | Value::Hash(_))
    }
}

/// Writes `[[verb, arguments...], given]`, where `given` links to the values that Ruby must number.
pub struct Writer<'a> {
    bytes: Vec<u8>,
    given: &'a mut Given,
    first_given: usize,
    /// Marshal's own number for each value that this message adds to `given`.
    links: Vec<usize>,
    objects: usize,
    symbols: usize,
    names: Vec<(&'static str, usize)>,
    /// The number of the symbol that follows every text.
    encoding_name: Option<usize>,
    depth: usize,
    too_deep: bool,
}

impl<'a> Writer<'a> {
    /// The caller goes on to write that many arguments.
    pub fn message(given: &'a mut Given, verb: &'static str, arguments: usize) -> Self {
        let mut writer = Writer::new(given);
        writer.array(2).array(arguments + 1).symbol(verb);
        writer
    }

    /// For one value without identities, to be taken with [`Writer::into_bytes`].
    pub fn new(given: &'a mut Given) -> Self {
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend(VERSION);
        let (first_given, links, names) = (given.values.len(), Vec::new(), Vec::new());
        Writer {
            bytes,
            given,
            first_given,
            links,
            objects: 0,
            symbols: 0,
            names,
            encoding_name: None,
            depth: 0,
            too_deep: false,
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if self.too_deep {
            return Err(Error::unsupported(format!("A value nested more than {DEEPEST} deep cannot go to Ruby code")));
        }
        let links = std::mem::take(&mut self.links);
        self.array(links.len());
        links.into_iter().for_each(|object| self.tagged(b'@', object));
        Ok(self.bytes)
    }

    pub fn array(&mut self, length: usize) -> &mut Self {
        self.objects += 1;
        self.tagged(b'[', length);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes.push(b'I');
        self.binary(text.as_bytes()).utf8()
    }

    pub fn optional_text(&mut self, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.text(text),
            None => self.value(&Value::Undef),
        }
    }

    pub fn binary(&mut self, bytes: &[u8]) -> &mut Self {
        self.objects += 1;
        self.counted(b'"', bytes)
    }

    pub fn count(&mut self, count: Option<usize>) -> &mut Self {
        self.value(&count.map(|count| count as i64).into())
    }

    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.symbols += 1;
        if name.is_ascii() {
            return self.counted(b':', name.as_bytes());
        }
        self.bytes.push(b'I');
        self.counted(b':', name.as_bytes()).utf8()
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        self.write(value, Mode::Shared)
    }

    /// A pair of a value that Ruby has, and the content that it is to take on.
    pub fn update(&mut self, number: usize, new: &Value) {
        self.array(2).given_earlier(number);
        self.content(new, Mode::Shared);
        self.given.replace(number, new.clone());
    }

    pub fn write(&mut self, value: &Value, mode: Mode) -> &mut Self {
        match value {
            Value::Array(_) | Value::Hash(_) if mode == Mode::Frozen => self.frozen(value),
            Value::Undef => self.bytes.push(b'0'),
            Value::Bool(flag) => self.bytes.push(if *flag { b'T' } else { b'F' }),
            Value::Default => _ = self.name("default"),
            Value::Int(number) => self.integer(*number),
            Value::Float(number) => self.float(*number),
            Value::Str(text) if mode == Mode::Hollow && !text.is_empty() => _ = self.name("hole"),
            Value::Str(text) => _ = self.text(text),
            Value::Bytes(bytes) => _ = self.binary(bytes),
            Value::Symbol(name) => _ = self.symbol(name),
            Value::Array(_) | Value::Hash(_) => self.container(value, mode),
            Value::Sensitive(inner) => {
                self.object("Puppet::Pops::Types::PSensitiveType::Sensitive", 1).name("@value");
                self.nested(|writer| _ = writer.write(inner, if mode == Mode::Legacy { Mode::Shared } else { mode }));
            }
            Value::Reference(reference) => self.reference(&reference.type_name, &reference.title),
            Value::Uri(uri) => self.loaded("Bunraku::ImportedUri", uri.to_string().as_bytes()),
            Value::Object(_) => self.opaque(value, "Puppet::Pops::Types::PuppetObject"),
            Value::Iterator(_) => self.opaque(value, "Puppet::Pops::Types::Iterator"),
            Value::Type(ty) => self.type_(value, ty, mode),
            _ if mode == Mode::Legacy => _ = self.text(&value.to_string()),
            Value::Binary(bytes) => {
                self.object("Puppet::Pops::Types::PBinaryType::Binary", 1).name("@binary_buffer").binary(bytes);
            }
            Value::Regexp(regexp) => {
                let flags = regexp.flags();
                let options =
                    u8::from(flags.ignore_case) | u8::from(flags.extended) << 1 | u8::from(flags.multiline) << 2;
                self.objects += 1;
                self.bytes.push(b'I');
                self.counted(b'/', regexp.source().as_bytes()).bytes.push(options);
                self.utf8();
            }
            Value::Timestamp(_) => self.opaque(value, "Puppet::Pops::Time::Timestamp"),
            Value::Timespan(_) => self.opaque(value, "Puppet::Pops::Time::Timespan"),
            Value::SemVer(_) => self.opaque(value, "SemanticPuppet::Version"),
            Value::SemVerRange(_) => self.opaque(value, "SemanticPuppet::VersionRange"),
        }
        self
    }

    fn container(&mut self, value: &Value, mode: Mode) {
        if mode == Mode::Shared {
            let number = self.given.number_of(value);
            self.given.repeated.extend(number.map(|_| value.clone()));
            match number {
                Some(number) if number < self.first_given => return self.given_earlier(number),
                Some(number) => return self.tagged(b'@', self.links[number - self.first_given]),
                None => self.give(value),
            }
        }
        self.content(value, mode);
    }

    fn frozen(&mut self, value: &Value) {
        let mut given = Given::default();
        let mut inner = Writer::new(&mut given);
        inner.write(value, Mode::Copied);
        self.too_deep |= inner.too_deep;
        self.loaded("Bunraku::Frozen", &inner.bytes);
    }

    fn content(&mut self, value: &Value, mode: Mode) {
        self.nested(|writer| match value {
            Value::Hash(entries) => {
                writer.objects += 1;
                writer.tagged(b'{', entries.len());
                let key_mode = if mode == Mode::Hollow { Mode::Copied } else { mode };
                for (key, item) in entries.iter() {
                    writer.write(key, key_mode);
                    match mode {
                        Mode::Outline if Mode::leaves_out(item) => writer.name("hole"),
                        _ => writer.write(item, mode),
                    };
                }
            }
            _ => {
                let items = value.as_array().unwrap_or_default();
                writer.array(items.len());
                items.iter().for_each(|item| _ = writer.write(item, mode));
            }
        });
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        self.too_deep |= self.depth == DEEPEST;
        if !self.too_deep {
            self.depth += 1;
            write(self);
            self.depth -= 1;
        }
    }

    fn type_(&mut self, value: &Value, ty: &Type, mode: Mode) {
        let (type_name, title) = match ty.kind() {
            Kind::Class(name) => (Some("Class"), name.as_deref()),
            Kind::Resource(resource) => (resource.type_name.as_deref(), resource.title.as_deref()),
            _ => (None, None),
        };
        match mode {
            Mode::Legacy if let Some(reference) = Reference::to(ty) => {
                self.reference(&reference.type_name, &reference.title)
            }
            _ => {
                self.give(value);
                self.objects += 1;
                self.bytes.push(b'o');
                self.symbol(&format!("Puppet::Pops::Types::P{}Type", ruby_kind(ty))).long(5);
                self.name("@text").text(&ty.to_string()).name("@source").text(&ty.to_short_string());
                self.name("@name").text(ty.name());
                self.name("@type_name").optional_text(type_name).name("@title").optional_text(title);
            }
        }
    }

    fn reference(&mut self, type_name: &str, title: &str) {
        self.object("Puppet::Resource", 2).name("@type").text(type_name).name("@title").text(title);
    }

    fn opaque(&mut self, value: &Value, class: &'static str) {
        self.give(value);
        self.object(class, 1).name("@text").text(&value.to_string());
    }

    /// Numbers the object that is written next.
    fn give(&mut self, value: &Value) {
        self.given.add(value);
        self.links.push(self.objects);
    }

    fn given_earlier(&mut self, number: usize) {
        self.loaded("Bunraku::Given", number.to_string().as_bytes());
    }

    /// What the class's `_load` makes of the bytes.
    fn loaded(&mut self, class: &'static str, bytes: &[u8]) {
        self.objects += 1;
        self.bytes.push(b'u');
        self.name(class).long(bytes.len() as i32);
        self.bytes.extend(bytes);
    }

    fn object(&mut self, class: &'static str, variables: i32) -> &mut Self {
        self.objects += 1;
        self.bytes.push(b'o');
        self.name(class).long(variables);
        self
    }

    /// A symbol that is spelt out only once.
    fn name(&mut self, name: &'static str) -> &mut Self {
        if let Some(&(_, number)) = self.names.iter().find(|(known, _)| *known == name) {
            self.tagged(b';', number);
            return self;
        }
        self.names.push((name, self.symbols));
        self.symbol(name)
    }

    fn utf8(&mut self) -> &mut Self {
        self.long(1);
        match self.encoding_name {
            Some(number) => self.tagged(b';', number),
            None => {
                self.encoding_name = Some(self.symbols);
                self.symbol("E");
            }
        }
        self.bytes.push(b'T');
        self
    }

    fn integer(&mut self, number: i64) {
        if (-(1 << 30)..1 << 30).contains(&number) {
            self.bytes.push(b'i');
            return self.long(number as i32);
        }
        self.objects += 1;
        self.bytes.extend([b'l', if number < 0 { b'-' } else { b'+' }]);
        self.long(4);
        self.bytes.extend(number.unsigned_abs().to_le_bytes());
    }

    fn float(&mut self, number: f64) {
        self.objects += 1;
        self.counted(b'f', format!("{number:e}").to_lowercase().as_bytes());
    }

    fn counted(&mut self, tag: u8, bytes: &[u8]) -> &mut Self {
        self.tagged(tag, bytes.len());
        self.bytes.extend_from_slice(bytes);
        self
    }

    #[inline(always)]
    fn tagged(&mut self, tag: u8, number: usize) {
        self.bytes.push(tag);
        self.long(number as i32);
    }

    #[inline(always)]
    fn long(&mut self, number: i32) {
        match number {
            0 => self.bytes.push(0),
            1..123 => self.bytes.push(number as u8 + 5),
            _ => {
                self.bytes.push(if number < 0 { -4i8 as u8 } else { 4 });
                self.bytes.extend(number.to_le_bytes());
            }
        }
    }
}

/// The middle of the name of the type's Ruby class.
fn ruby_kind(ty: &Type) -> &str {
    match ty.kind() {
        Kind::Alias(_) => "TypeAlias",
        Kind::Object(_) | Kind::Extension { .. } => "Object",
        Kind::TypeSet(_) => "TypeSet",
        Kind::Unknown(_) => "TypeReference",
        Kind::Resource(_) => "Resource",
        _ => ty.name(),
    }
}
