//! Puppet's JSON. Bytes that are not UTF-8 are written as they are, as PSON does, so that nothing is lost.

use crate::{Catalog, Data, Map, Resource, Tags};
use ecow::EcoString;
use std::io::{self, Write};

const PIECE: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Compact,
    /// Indented by two spaces.
    Pretty,
}

impl Catalog {
    /// Ends in a newline.
    pub fn to_json(&self, layout: Layout) -> Vec<u8> {
        let mut writer = Writer::new(layout, self.resources.len() * 1024);
        writer.catalog(self, &mut |_| {});
        writer.out
    }

    /// Writes the same piece by piece, which spares the processor's cache and costs the kernel half as much.
    pub fn write_json(&self, layout: Layout, file: &mut impl Write) -> io::Result<()> {
        let (mut writer, mut written) = (Writer::new(layout, 2 * PIECE), Ok(()));
        writer.catalog(self, &mut |out| {
            let whole = out.len() - out.len() % PIECE;
            if written.is_ok() {
                written = out[..whole].chunks(PIECE).try_for_each(|piece| file.write_all(piece));
            }
            out.drain(..whole);
        });
        written.and_then(|()| file.write_all(&writer.out))
    }
}

impl Data {
    pub fn to_json(&self, layout: Layout) -> Vec<u8> {
        let mut writer = Writer::new(layout, 32);
        writer.data(self);
        writer.out
    }
}

struct Writer {
    out: Vec<u8>,
    layout: Layout,
    depth: usize,
    /// Whether the innermost open array or object has no item yet.
    empty: bool,
}

impl Writer {
    fn new(layout: Layout, capacity: usize) -> Self {
        Writer { out: Vec::with_capacity(capacity), layout, depth: 0, empty: true }
    }

    /// `pass_on` may take from the start of the output, whenever a resource or an edge is complete.
    fn catalog(&mut self, catalog: &Catalog, pass_on: &mut impl FnMut(&mut Vec<u8>)) {
        self.open(b'{');
        self.field("tags").strings(&catalog.tags);
        self.field("name").string(catalog.name.as_bytes());
        self.field("version").data(&catalog.version);
        self.field("code_id").data(&catalog.code_id.clone().map_or(Data::Null, Data::Str));
        // Format 2 tells the agent to trust each resource's `kind`.
        let has_kinds = catalog.resources.iter().all(|resource| resource.kind.is_some());
        self.field("catalog_format").raw(if has_kinds { "2" } else { "1" });
        if catalog.from_puppetdb {
            self.field("certname").string(catalog.name.as_bytes());
        }
        self.field("environment").string(catalog.environment.as_bytes());
        self.field("resources").array(&catalog.resources, |writer, resource| {
            writer.resource(resource);
            pass_on(&mut writer.out);
        });
        let resource = |position: usize| catalog.resources.get(position);
        let edges = catalog.edges.iter().filter_map(|edge| resource(edge.source).zip(resource(edge.target)));
        self.field("edges").array(edges, |writer, (source, target)| {
            writer.open(b'{');
            writer.field("source").reference(source);
            writer.field("target").reference(target);
            writer.close(b'}');
            pass_on(&mut writer.out);
        });
        self.field("classes").strings(&catalog.classes);
        for (key, entries) in [("metadata", &catalog.metadata), ("recursive_metadata", &catalog.recursive_metadata)] {
            if !entries.is_empty() {
                self.key(key).map(entries);
            }
        }
        self.close(b'}');
        self.out.push(b'\n');
    }

    fn resource(&mut self, resource: &Resource) {
        self.open(b'{');
        self.field("type").string(resource.type_name.as_bytes());
        self.field("title").string(resource.title.as_bytes());
        self.field("tags").tags(&resource.tags);
        if let Some(file) = &resource.file {
            self.field("file").string(file.as_bytes());
        }
        if let Some(line) = resource.line {
            self.field("line").raw(itoa::Buffer::new().format(line));
        }
        self.field("exported").flag(resource.exported);
        if let Some(kind) = resource.kind {
            self.field("kind").word(kind.as_str());
        }
        if !resource.parameters.is_empty() {
            self.field("parameters").map(&resource.parameters);
        }
        if !resource.sensitive_parameters.is_empty() {
            self.field("sensitive_parameters").strings(&resource.sensitive_parameters);
        }
        self.close(b'}');
    }

    fn data(&mut self, data: &Data) {
        match data {
            Data::Null => self.raw("null"),
            Data::Bool(flag) => self.flag(*flag),
            Data::Int(number) => self.raw(itoa::Buffer::new().format(*number)),
            Data::BigInt(_) | Data::Float(_) => self.raw(&data.scalar_text().unwrap_or_default()),
            Data::Str(text) => self.string(text.as_bytes()),
            Data::Bytes(bytes) => self.string(bytes),
            Data::Array(items) => self.array(items, Writer::data),
            Data::Map(entries) => self.map(entries),
        }
    }

    fn flag(&mut self, flag: bool) {
        self.raw(if flag { "true" } else { "false" });
    }

    fn map(&mut self, entries: &Map) {
        self.open(b'{');
        for (key, value) in entries.iter() {
            self.key(key).data(value);
        }
        self.close(b'}');
    }

    fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.open(b'[');
        for item in items {
            self.start_item();
            write(self, item);
        }
        self.close(b']');
    }

    fn strings(&mut self, items: &[EcoString]) {
        self.array(items, |writer, item| writer.string(item.as_bytes()));
    }

    fn tags(&mut self, tags: &Tags) {
        if self.layout != Layout::Compact || !tags.write_if_plain(&mut self.out) {
            self.array(tags.iter(), |writer, tag| writer.string(tag.as_bytes()));
        }
    }

    /// A key of the format itself, which needs no escaping.
    #[inline(always)]
    fn field(&mut self, name: &'static str) -> &mut Self {
        self.start_item();
        self.word(name);
        self.colon()
    }

    #[inline(always)]
    fn word(&mut self, plain: &'static str) {
        self.raw("\"");
        self.raw(plain);
        self.raw("\"");
    }

    fn key(&mut self, key: &str) -> &mut Self {
        self.start_item();
        self.string(key.as_bytes());
        self.colon()
    }

    fn colon(&mut self) -> &mut Self {
        self.out.push(b':');
        if self.layout == Layout::Pretty {
            self.out.push(b' ');
        }
        self
    }

    fn reference(&mut self, resource: &Resource) {
        self.raw("\"");
        self.escaped(resource.type_name.as_bytes());
        self.raw("[");
        self.escaped(resource.title.as_bytes());
        self.raw("]\"");
    }

    fn string(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        self.escaped(bytes);
        self.out.push(b'"');
    }

    fn escaped(&mut self, mut bytes: &[u8]) {
        loop {
            let (plain, rest) = bytes.split_at(crate::json::plain_length(bytes));
            self.out.extend_from_slice(plain);
            let Some((byte, rest)) = rest.split_first() else { return };
            match byte {
                b'"' => self.raw("\\\""),
                b'\\' => self.raw("\\\\"),
                b'\n' => self.raw("\\n"),
                b'\r' => self.raw("\\r"),
                b'\t' => self.raw("\\t"),
                0x08 => self.raw("\\b"),
                0x0c => self.raw("\\f"),
                _ => self.raw(&format!("\\u{byte:04x}")),
            }
            bytes = rest;
        }
    }

    fn open(&mut self, bracket: u8) {
        self.out.push(bracket);
        self.depth += 1;
        self.empty = true;
    }

    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        if !std::mem::replace(&mut self.empty, false) {
            self.new_line();
        }
        self.out.push(bracket);
    }

    #[inline(always)]
    fn start_item(&mut self) {
        if !std::mem::replace(&mut self.empty, false) {
            self.out.push(b',');
        }
        self.new_line();
    }

    fn new_line(&mut self) {
        if self.layout == Layout::Pretty {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + 2 * self.depth, b' ');
        }
    }

    #[inline(always)]
    fn raw(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }
}
