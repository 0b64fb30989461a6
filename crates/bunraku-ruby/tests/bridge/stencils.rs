use crate::host::{Run, Side, file, hash, list, modern};
use bunraku_ruby::Settings;
use bunraku_value::Value;

const NODES: usize = 24;

/// What the template gives on each node, whose strings no other node has, and how many requests Ruby got.
fn renderings(text: &str, replay: bool) -> (Vec<Result<String, String>>, u64) {
    let run = Run { settings: Settings { replay, ..Settings::default() }, ..Run::default() };
    let side: Side = run.side(&[file("t.erb", text)]);
    let render = |number: usize| {
        let name = format!("höst{number}");
        let twin = if number.is_multiple_of(5) { name.clone() } else { format!("twin{number}") };
        let sometimes = [Value::Undef, "".into(), format!("s{number}").into()][number % 3].clone();
        let table = hash([("b", name.as_str().into()), ("a", list([&*twin, "x"])), ("höst20", 1.into())]);
        let mut node = side.node().with("name", name).with("twin", twin).with("sometimes", sometimes);
        node = node.with("kind", ["web", "db"][number % 2]).with("table", table).with("port", 80);
        node.template("t.erb").map_err(|error| error.to_string().replace(side.tree.root(), ""))
    };
    ((0..NODES).map(render).collect(), side.pool.requests())
}

#[test]
fn a_template_that_only_copies_strings_stops_needing_ruby() {
    for text in [
        "é <%= @name %>:<%= @port + 1 %>\n",
        "<% if @sometimes && !@sometimes.empty? -%>\n<%= @sometimes %><% end -%>\n<%= @name %>",
        "<% @table['a'].each_with_index do |item, index| %><%= index %>=<%= item %>,<% end %><%= @table['b'] %>",
        "<% case @kind when 'web' %>w<% else %><%= @kind.upcase %><% end %> <%= @name %>",
    ] {
        let (texts, requests) = renderings(text, true);
        assert_eq!(texts, renderings(text, false).0, "{text}");
        assert!(texts.iter().all(Result::is_ok) && requests <= 12, "{text}: {requests} requests, {texts:?}");
    }
}

#[test]
fn a_template_that_looks_at_its_strings_gets_them() {
    for code in [
        "@name == @twin",
        "'höst20' == @name",
        "[@name] == [@twin]",
        "[@twin].include?(@name)",
        "@name.eql?(@twin)",
        "([@name] - [@twin]).size",
        "[@name, @twin].uniq.size",
        "[@twin, @name].sort.first",
        "{ @name => 1, @twin => 2 }.size",
        "@table[@name]",
        "@table",
        "@table['a'].join('-')",
        "\"<#{@name}>\"",
        "String === @name",
        "@name.is_a?(String)",
        "case @name when String then 1 end",
        "case @name when /2\\d/ then 1 when 'höst12' then 2 when @twin then 3 end",
        "_erbout.length",
        "__LINE__",
        "@port == @name",
        "@name.length + @sometimes.length",
        "@name[1].bytes.first.chr.force_encoding('UTF-8')",
    ] {
        let text = format!("<%= @name %> <%= {code} %>");
        assert_eq!(renderings(&text, true).0, renderings(&text, false).0, "{code}");
    }
}

#[test]
fn a_modules_change_to_strings_holds_on_every_node() {
    for (patch, code) in [("def empty?() true end", "@name.empty?"), ("def to_s() 'true' end", "@name")] {
        let (path, function) = modern("patch", "def patch; end");
        let library = (path, format!("class ::String\n{patch}\nend\n{function}"));
        let side = Side::new(&[library, file("t.erb", &format!("<%= {code} %>"))]);
        for number in 0..NODES {
            let mut node = side.node().with("name", format!("host{number}"));
            node.call("m::patch", []).unwrap();
            assert_eq!(node.template("t.erb").unwrap(), "true", "{patch} on node {number}");
        }
    }
}

#[test]
fn a_change_to_strings_counts_from_the_moment_that_it_is_made() {
    for patch in [
        "::String.define_method(:empty?) { true }",
        "String.send(:alias_method, :empty?, :ascii_only?)",
        "::String.class_exec { def empty?() true end }",
        "::String.prepend(::Module.new { def empty?() true end })",
    ] {
        let side = Side::new(&[
            modern("patch", &format!("def patch\n{patch}\nnil\nend")),
            file("t.erb", "<%= @name.empty? %>"),
        ]);
        let node = |number: usize| side.node().with("name", format!("host{number}"));
        (0..NODES).for_each(|number| assert_eq!(node(number).template("t.erb").unwrap(), "false"));
        let mut last = node(NODES);
        last.call("m::patch", []).unwrap();
        assert_eq!(last.template("t.erb").unwrap(), "true", "{patch}");
    }
}
