use crate::host::{Side, file, hash, list, modern};
use bunraku_value::{Regexp, Type, Value};
use std::sync::Arc;

#[test]
fn variables_reach_a_template_however_it_asks() {
    let side = Side::new(&[]);
    let facts = hash([("os", "Debian".into()), ("mtu_br-ex", 1500.into())]);
    let mut node = side.node().with("a", 1).with("u", Value::Undef).with("facts", facts).with("mtu_br-ex", 1500);
    for (text, expected) in [
        ("<%= @a %> <%= \"#@a\" %> a@b.example", "1 1 a@b.example"),
        ("<%= [defined?(@u), @nope, has_variable?('a'), scope.exist?('u')].inspect %>", "[nil, nil, true, true]"),
        ("<%= scope['a'] + scope.lookupvar('::a') + scope.to_hash['a'] %>", "3"),
        (
            "<%= %w[a u ::a].map { |name| scope.to_hash.key?(name) } %> scope.to_hash[",
            "[true, false, false] scope.to_hash[",
        ),
        ("<%= scope.to_hash.keys.first %>", "a"),
        ("<%= instance_variable_get('@' + 'a') %>", "1"),
        ("<%= @facts['os'] %> <%= @facts[\"no\"].inspect %> <%= @mtu_br_ex %>", "Debian nil 1500"),
        ("<%= @facts['os'] %> <%= @facts.size %>", "Debian 2"),
        ("<%= classes + all_tags %>", r#"["settings", "class"]"#),
        ("  <%- x = 1 -%>\r\n<%% é <%= x -%>\n", "<% é 1"),
        ("<% def twice(v) v * 2 end; LIMIT = 4 %><%= twice(LIMIT) %>", "8"),
    ] {
        assert_eq!(node.inline(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn values_arrive_as_ruby_has_them() {
    let side = Side::new(&[]);
    let numbers = [0, 122, 123, -1, -124, 1 << 30, -(1 << 30) - 1, i64::MAX, i64::MIN];
    let rich = [
        Value::Float(-1.5e-7),
        Value::Default,
        Value::Regexp(Regexp::new("a+").unwrap()),
        Value::Sensitive(Arc::new("s".into())),
        Value::Binary([0, 255].into()),
        Value::Type(Type::resource("File", Some("/a".into()))),
    ];
    let mut node = side.node().with("numbers", list(numbers)).with("rich", list(rich));
    assert_eq!(node.inline("<%= @numbers %>").unwrap(), format!("{numbers:?}"));
    let printed = node.inline("<%= @rich.map(&:to_s).join('|') %>|<%= @rich.last.title %>").unwrap();
    assert_eq!(printed, "-1.5e-07|default|(?-mix:a+)|Sensitive [value redacted]|AP8=|File['/a']|/a");
}

#[test]
fn libraries_that_puppet_has_loaded_need_no_require() {
    let side = Side::new(&[]);
    let text = "<%= @a.to_json %> <%= @a.to_yaml.lines.last.strip %> <%= IPAddr.new('10.0.0.1').succ %> \
                <%= Digest::MD5.hexdigest('')[0, 4] %> <%= Gem::Version.new('1.10') > Gem::Version.new('1.9') %> \
                <%= Base64.strict_encode64('a') %> <%= Time.utc(2020, 1, 2).iso8601 %>";
    let mut node = side.node().with("a", list([1]));
    assert_eq!(node.inline(text).unwrap(), "[1] - 1 10.0.0.2 d41d true YQ== 2020-01-02T00:00:00Z");
    assert_eq!(node.finish().volatile, None);
}

#[test]
fn a_change_in_place_reaches_every_holder_on_replays_too() {
    let side = Side::new(&[]);
    for _ in 0..2 {
        let inner = list([2, 1]);
        let mut node =
            side.node().with("h", hash([("l", inner.clone())])).with("same", inner).with("equal", list([2, 1]));
        node.inline("<% @h['l'].sort!; @h['new'] = 'x' %>").unwrap();
        assert_eq!(node.variables["h"], hash([("l", list([1, 2])), ("new", "x".into())]));
        assert_eq!((&node.variables["same"], &node.variables["equal"]), (&list([1, 2]), &list([2, 1])));
    }
    assert_eq!(side.pool.requests(), 1);
}

#[test]
fn nested_templates_see_each_other_s_changes() {
    let side = Side::new(&[]);
    let mut node = side.node().with("l", list([1])).with("inner", "<%= @l.inspect %><% @l << 3 %>");
    let text = "<% @l << 2 %><%= scope.function_inline_template([@inner]) %><%= @l.inspect %>";
    assert_eq!(node.inline(text).unwrap(), "[1, 2][1, 2, 3]");
    assert_eq!(node.variables["l"], list([1, 2, 3]));
}

#[test]
fn a_string_changed_in_place_changes_its_variable() {
    let side = Side::new(&[]);
    let mut node = side.node().with("changed", "a").with("rebound", "c");
    node.inline("<% @changed << 'b'; @rebound += 'b' %>").unwrap();
    assert_eq!((&node.variables["changed"], &node.variables["rebound"]), (&"ab".into(), &"c".into()));

    let error =
        side.node().with("first", "a").with("second", "a").inline("<% @first << 'b' %><%= @second %>").unwrap_err();
    assert!(error.message.contains("$first, whose string the template has by another name too"), "{error}");
}

#[test]
fn the_host_learns_when_yaml_shows_that_two_values_are_one() {
    let side = Side::new(&[]);
    let one = list([1]);
    let mut node = side.node().with("distinct", list([list([1]), list([1])])).with("same", list([one.clone(), one]));
    assert_eq!(node.inline("<%= @distinct.to_yaml %>").unwrap(), "---\n- - 1\n- - 1\n");
    assert!(node.events.is_empty());
    assert_eq!(node.inline("<%= @same.to_yaml %>").unwrap(), "---\n- &1\n  - 1\n- *1\n");
    assert_eq!(node.events, ["identity"]);
}

#[test]
fn a_type_can_be_iterated() {
    let side = Side::new(&[]);
    let mut node = side.node().with("t", Value::Type(Type::parse("Enum[b, a]").unwrap()));
    assert_eq!(node.inline("<% @t.each do |value| %><%= value %><% end %>").unwrap(), "ab");
}

#[test]
fn facts_cannot_be_changed() {
    let side = Side::new(&[]);
    for code in ["@facts['disks']", "scope['::facts']['disks']", "@disks"] {
        let disks = list([2, 1]);
        let mut node = side.node().with("facts", hash([("disks", disks.clone())])).with("disks", disks);
        assert!(node.inline(&format!("<% {code}.sort! %>")).unwrap_err().message.contains("can't modify frozen Array"));
    }
}

#[test]
fn an_error_names_the_template_and_its_line() {
    let side = Side::new(&[file("t.erb", "fine\n<%= raise 'no' %>\n")]);
    let mut node = side.node();
    let expected =
        format!("Failed to parse template t.erb:\n  Filepath: {}\n  Line: 2\n  Detail: no\n", node.path("t.erb"));
    assert_eq!(node.template("t.erb").unwrap_err().message, expected);
    assert_eq!(
        node.inline("<%= scope['x'] %>").unwrap_err().message,
        "Failed to parse inline template: Undefined variable 'x'; "
    );
}

#[test]
fn ruby_and_its_subprocesses_count_all_cores() {
    let cores = String::from_utf8(std::process::Command::new("nproc").output().unwrap().stdout).unwrap();
    for code in ["require 'etc'; Etc.nprocessors", "`nproc`.to_i", "IO.popen('nproc', &:read).to_i"] {
        assert_eq!(Side::new(&[]).node().inline(&format!("<%= {code} %>")).unwrap(), cores.trim(), "{code}");
    }
}

#[test]
fn any_run_of_tags_renders_as_in_erb() {
    let pieces = [
        "<%= __LINE__ %>",
        "<%- 1 -%>",
        "<% 2\n-%>",
        "<%# 3 %>",
        "<%= '%%>' -%>",
        "<%%",
        "%>",
        "-%>",
        "<%-",
        " ",
        "\t",
        "\n",
        "\r\n",
        "é",
    ];
    let side = Side::new(&[modern("erb", "def erb(text); ERB.new(text, trim_mode: '-').result; end")]);
    let mut node = side.node();
    for first in pieces {
        for second in pieces {
            for third in pieces {
                let text = [first, second, third].concat();
                let expected = node.call("m::erb", [text.as_str().into()]).ok().map(|output| output.to_string());
                assert_eq!(node.inline(&text).ok(), expected, "{text:?}");
            }
        }
    }
}
