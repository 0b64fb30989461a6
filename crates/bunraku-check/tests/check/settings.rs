use crate::{checked, found_between, names};
use bunraku_check::{FileEditor, RULES, Settings, Silence};

#[test]
fn a_silence_names_a_rule_and_any_of_the_resources() {
    let lines = "File[/f] {\"content\": \"\"}\nFile_line[a [b] c] {\"path\": \"/f\", \"line\": \"a\"}";
    for (pattern, is_silenced) in [
        ("edited-managed-file", true),
        ("edited-managed-file:file_line", true),
        ("edited-managed-file: File['/f']", true),
        ("*:File*[a [*] *]", true),
        ("edited-managed-file:File[/f*f]", false),
        ("edited-managed-file:Exec", false),
        ("purged-folder", false),
    ] {
        let checked = checked(lines, &Settings { silences: vec![pattern.parse().unwrap()], ..Settings::default() });
        assert_eq!(
            (checked.silenced.len(), checked.findings.len()),
            if is_silenced { (1, 0) } else { (0, 1) },
            "{pattern}"
        );
    }
}

#[test]
fn malformed_settings_are_refused() {
    let error = "exec-each-run".parse::<Silence>().unwrap_err().to_string();
    assert_eq!(error, r#"there is no rule named "exec-each-run"; the nearest is exec-every-run"#);
    assert!(["", "File[/a]", "*:", "*:File[", "*:File[]"].iter().all(|text| text.parse::<Silence>().is_err()));
    assert!(
        ["", "widget", "widget.", "widget=relative", ".path"].iter().all(|text| text.parse::<FileEditor>().is_err())
    );
}

#[test]
fn users_add_their_own_editors() {
    for (editor, widget, expected) in [
        ("widget.target", r#"Widget[a] {"target": "/f"}"#, "edited-managed-file"),
        ("widget=/f", "Widget[a]", "edited-managed-file"),
        ("widget.name", "Widget[/f]", "edited-managed-file"),
        ("widget.target=/f", "Widget[a]", "edited-managed-file"),
        ("widget.target=/f", r#"Widget[a] {"target": "/g"}"#, ""),
    ] {
        let settings = Settings { file_editors: vec![editor.parse().unwrap()], ..Settings::default() };
        assert_eq!(
            names(checked(&format!("File[/f] {{\"content\": \"\"}}\n{widget}"), &settings)),
            expected,
            "{editor} {widget}"
        );
    }
}

#[test]
fn a_finding_that_was_there_before_is_not_introduced() {
    assert_eq!(found_between("Exec[/bin/a]", "Exec[/bin/b]\nExec[/bin/a] {\"cwd\": \"/\"}"), "exec-every-run");
    assert_eq!(found_between("Exec[/bin/a]", ""), "");
}

#[test]
fn the_manual_lists_each_rule_with_its_summary() {
    let manual = include_str!("../../../../docs/rules.md");
    for rule in RULES {
        assert!(rule.page.starts_with(&format!("# {}\n\n{}\n\n", rule.name, rule.summary())), "{}", rule.name);
        let page = format!("../crates/bunraku-check/src/rules/{}.md", rule.name.replace('-', "_"));
        assert!(manual.contains(&format!("| [`{}`]({page}) | {} |", rule.name, rule.summary())), "{}", rule.name);
    }
}
