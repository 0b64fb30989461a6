//! Catalog text stays text in every format, and a comment stays within its limit.

use crate::support::*;
use bunraku_report::{Format, Options, View, render};
use serde_json::{Map, Value, json};

pub const HOSTILE: &str = "<img src=x onerror=alert(1)></pre>\x1b[2J\u{9b}\u{202e}\n```\n@team [x](y) ````";

#[test]
fn catalog_text_stays_text() {
    let with = |more: &str| {
        catalog(json!({format!("Notify[{HOSTILE}]"): {"message": format!("{HOSTILE}{more}"), HOSTILE: more}}))
    };
    let (_, outputs) = outputs(&[node(HOSTILE, &with("1"), &with("2")), node("b", &catalog(json!({})), &with("2"))]);
    for (name, text) in outputs.iter().filter(|(name, _)| !name.ends_with(".gz")) {
        assert!(!text.contains("\x1b[2J") && !text.contains(['\u{9b}', '\u{202e}']), "{name}");
        assert!(!(name.ends_with(".html") && text.contains("<img")), "{name}");
    }
    let mut fence = None;
    for line in outputs["Markdown Full"].lines().map(str::trim_start) {
        let ticks = line.len() - line.trim_start_matches('`').len();
        match fence {
            Some(opening) => fence = fence.filter(|_| ticks < opening),
            None if ticks >= 3 && !line[ticks..].contains('`') => fence = Some(ticks),
            None => assert!(!line.split("`````").step_by(2).any(|outside| outside.contains(['@', '['])), "{line}"),
        }
    }
    assert_eq!(fence, None);
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_left_out() {
    let with = |version: u8| {
        let file =
            |number| (format!("File[/{number}]"), json!({"content": format!("{number} é {version}\n").repeat(20)}));
        catalog(Value::Object((0..200).map(file).collect::<Map<_, _>>()))
    };
    let report = review(&[node(HOST, &with(1), &with(2))], Options::default());
    let markdown = render(&report, Format::Markdown, View::Full);
    assert!((60_000..=65_536).contains(&markdown.chars().count()), "{}", markdown.len());
    assert!(markdown.lines().last().unwrap().starts_with("**Left out to fit a comment:** "));
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
}

#[test]
fn many_odd_nodes_do_not_crowd_the_main_change_out_of_a_comment() {
    let with = |own: usize, shared: &str| {
        catalog(json!({"File[/own]": {"content": own.to_string().repeat(90)}, "Package[p]": {"ensure": shared}}))
    };
    let old = with(0, "1");
    let news: Vec<_> = (1..400).map(|own| (format!("host-{own}"), with(own, "2"))).collect();
    let nodes: Vec<_> = news.iter().map(|(name, new)| node(name, &old, new)).collect();
    let markdown = render(&review(&nodes, Options::default()), Format::Markdown, View::Standard);
    assert!(
        markdown.contains("### On 399 hosts (all)\n\n- **version** `Package[p]` (1 → 2)")
            && markdown.contains("Left out")
    );
}

#[test]
fn the_manual_names_every_key_of_the_json() {
    fn keys<'v>(value: &'v Value, into: &mut Vec<&'v str>) {
        into.extend(value.as_object().into_iter().flat_map(Map::keys).map(String::as_str));
        let items = value.as_array().into_iter().flatten();
        items.chain(value.as_object().into_iter().flat_map(Map::values)).for_each(|item| keys(item, into));
    }
    let with = |text: &str| {
        catalog(json!({"File[/a]": {"content": text, "mode": text.trim(), "notify": "Service[s]"}, "Service[s]": {}}))
    };
    let (_, outputs) = outputs(&[node(HOST, &with("0600\n"), &with("0688\n"))]);
    let manual = include_str!("../../../../docs/reports.md");
    for name in ["Json Standard", &format!("{HOST}/host.json")] {
        let (document, mut found) = (serde_json::from_str(&outputs[name]).unwrap(), Vec::new());
        keys(&document, &mut found);
        found.retain(|key| !manual.contains(&format!("`{key}`")));
        assert_eq!(found, [""; 0]);
    }
}
