//! How a changed value reads.

use crate::support::*;
use bunraku_report::View;
use serde_json::{Value, json};

fn edit(parameter: &str, old: Value, new: Value) -> Vec<String> {
    summary(&diff(json!({"File[/a]": {parameter: old}}), json!({"File[/a]": {parameter: new}})))[1..].to_vec()
}

#[test]
fn nested_values_are_diffed_by_path() {
    let with = |path, hosts| json!({"Class[A]": {"config": {"kafka": {"ssl.key": path, "hosts": hosts, "acks": 1}}}, "User[a]": {}});
    assert_eq!(
        summary(&diff(with("a", json!(["x", "z"])), with("b", json!(["x", "y", "z"]))))[1..],
        ["config.kafka.\"ssl.key\": 'a' → 'b'", "config.kafka.hosts[1]: (none) → 'y'"]
    );
}

#[test]
fn a_renamed_key_does_not_repeat_its_value() {
    let report =
        diff(json!({"Class[A]": {"h": {"a": [1, 2], "b": 2}}}), json!({"Class[A]": {"h": {"c": [1, 2], "b": 2}}}));
    assert_says(&report, "h: key 'a' → key 'c'");
}

#[test]
fn an_order_of_keys_is_a_difference_that_shows() {
    let report = diff(json!({"Class[A]": {"h": {"a": 1, "b": 2}}}), json!({"Class[A]": {"h": {"b": 2, "a": 1}}}));
    assert_says(&report, "h: keys in the order a, b → keys in the order b, a");
}

#[test]
fn invisible_changes_are_made_visible() {
    for (old, new, shown) in [
        ("a b\n", "a b", "~ a b[-↵-] (no newline at end of file now)"),
        ("a b\n", "a b\r\n", "~ a b{+␍+}"),
        ("a b\n", "a b \n", "~ a b{+·+}"),
        ("a b\n", "a\tb\n", "~ a[-·-]{+⇥+}b"),
        ("a b\n", "a\u{a0}b\n", "~ a[-·-]{+<U+00A0>+}b"),
        ("a b\n", "\u{feff}a b\n", "~ {+<U+FEFF>+}a b"),
        ("the café\n", "the cafe\u{301}\n", "~ the [-café-]{+cafe<U+0301>+}"),
    ] {
        assert_eq!(edit("content", old.into(), new.into()), [shown]);
    }
}

#[test]
fn a_removed_option_is_marked_whole() {
    assert_eq!(
        edit("content", "sign --profile a --out b\n".into(), "sign --out b\n".into()),
        ["~ sign [---profile a -]--out b"]
    );
}

#[test]
fn binary_content_is_told_by_size_and_digest() {
    let binary = |base64| json!({"__ptype": "Binary", "__pvalue": base64});
    assert_eq!(
        edit("content", binary("AAEC//4="), binary("AA==")),
        ["content: binary, 5 bytes, sha256 aa5cd9acfab25f64 → binary, 1 byte, sha256 6e340b9cffb37a98"]
    );
}

#[test]
fn the_views_are_literal() {
    let lines = |last: &str| format!("1\n2\n3\n4\n5\n{last}");
    let report = diff(
        json!({"Class[A]": {"n": "1"}, "File[/a]": {"content": lines("old\n")}, "A::B[gone]": {"x": true}}),
        json!({"Class[A]": {"n": 1}, "File[/a]": {"content": lines("new")}, "User[u]": {"shell": "/bin/sh", "uid": 7}}),
    );
    let view = |view| text(&report, view).split_once(" view: ").unwrap().1.to_owned();
    assert_eq!(
        view(View::Standard),
        "1 only in the old catalog, 1 only in the new, 2 modified

Resources only in the new catalog
  + User[u]

Resources only in the old catalog
  - A::B[gone]

Resources modified

  Class[A]
    Parameters differences:
    - n => '1'
    + n => 1

  File[/a]
    Content differences:
    --- /a.orig
    +++ /a
    @@ -3,4 +3,4 @@
     3
     4
     5
    -old
    +new
    \\ No newline at end of file
"
    );
    assert!(view(View::Core).starts_with("0 only in the old catalog, 1 only in the new, 1 modified"));
    assert!(view(View::Full).starts_with("1 only in the old catalog, 1 only in the new, 4 detailed"));
    assert!(view(View::Full).ends_with("    + shell => /bin/sh\n    + uid   => 7\n"));
}

#[test]
fn letters_that_look_alike_are_told_apart() {
    let change =
        |old: &str, new: &str| diff(json!({"File[/a]": {"content": old}}), json!({"File[/a]": {"content": new}}));
    assert_says(&change("pass\n", "p\u{430}ss\n"), "+ p<U+0430>ss");
    assert_says(&change("\u{e9}\n", "e\u{301}\n"), "+ e<U+0301>");
    assert_says(&change("no\n", "да\n"), "+ да");
}

#[test]
fn a_static_catalogs_mode_counts_where_it_is_copied() {
    let with = |permissions: &str, mode: u32| {
        let parameters = json!({"source": "puppet:///modules/a/a", "source_permissions": permissions});
        let metadata = json!({"/a": {"mode": mode, "checksum": {"value": "{md5}1"}}});
        let document =
            json!({"resources": [{"type": "File", "title": "/a", "parameters": parameters}], "metadata": metadata});
        bunraku_catalog::Catalog::read(document.to_string().as_bytes()).unwrap()
    };
    let report =
        |permissions| review(&[node(HOST, &with(permissions, 0o644), &with(permissions, 0o755))], Default::default());
    assert_says(&report("use"), "source: mode 0644 → mode 0755");
    assert_eq!(report("ignore").exit_code, 0);
}

#[test]
fn a_change_in_a_very_long_line_is_marked() {
    let with = |word| json!({"File[/a]": {"content": format!("{0}{word} {0}\n", "pad ".repeat(6000))}});
    assert!(summary(&diff(with("old"), with("new")))[1].contains("pad [-old-]{+new+} pad"));
}
