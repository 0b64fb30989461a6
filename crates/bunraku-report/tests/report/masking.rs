//! No secret reaches any output. Each secret here holds the word `canary`.

use crate::support::*;
use bunraku_catalog::{Catalog, Provenance};
use bunraku_report::{Engine, Node, Options, Outcome, Report, Residue, Reviewer, Run, Side, State, View};
use serde_json::{Value, json};

#[track_caller]
fn masked(with: impl Fn(&str) -> Value) -> Report {
    let (report, outputs) = outputs(&[node(HOST, &catalog(with("canary-old")), &catalog(with("canary-new")))]);
    assert_nowhere(&outputs, "canary");
    assert_ne!(report.nodes[0].state, State::Noop);
    report
}

#[test]
fn a_secret_is_masked_wherever_else_it_appears() {
    let report = masked(|secret| {
        json!({
            "Class[Db]": {"users": [{"app": sensitive(secret)}], "copy": secret, "by_key": {secret: 1}},
            "File[/dsn]": {"content": format!("host = db\nurl = mysql://app:{secret}@db\n")},
            format!("Exec[/bin/login {secret}]"): {"@tags": [secret], "notify": "Service[db]"},
            "Service[db]": {"ensure": "running"}
        })
    });
    assert_says(&report, "~ url = mysql://app:[masked: changed]@db");
}

#[test]
fn a_mask_says_whether_the_secret_changed() {
    let with = |port, first: &str, second: &str| {
        json!({
            "Class[A]": {"secrets": sensitive(json!(["canary-1", "canary-2"]))},
            "File[/a]": {"content": format!("{first} {second} {port}\n")}
        })
    };
    let old = with(1, "canary-1", "canary-2");
    assert_says(
        &diff(old.clone(), with(2, "canary-1", "canary-2")),
        "~ [masked: unchanged] [masked: unchanged] [-1-]{+2+}",
    );
    assert_says(&diff(old, with(1, "canary-2", "canary-1")), "~ [masked: changed] [masked: changed] 1");
}

#[test]
fn withheld_content_reaches_no_output() {
    masked(|secret| json!({"File[/a]": {"content": format!("a\n{secret}\n"), "show_diff": false}}));
    masked(|secret| json!({"File[/a]": {"content": secret, "@sensitive": ["content"]}, "Class[A]": {"plain": secret}}));
    masked(|secret| json!({"Ini_setting[a]": {"value": secret, "show_diff": false}}));
    masked(|secret| json!({"Ini_setting[a]": {"value": secret, "show_diff": "md5"}}));
    masked(|secret| json!({"User[a]": {"password": secret}}));
    masked(|secret| json!({format!("File[/{}]", &secret[7..]): {"content": secret, "show_diff": "no"}}));
    masked(
        |secret| json!({"Class[A]": {"api_token": secret}, "File[/a]": {"content": format!("t={secret}"), "show_diff": false}}),
    );
    masked(|secret| {
        json!({
            "Concat_file[/a]": {"show_diff": false, "tag": "a"}, "Concat::Fragment[f]": {"content": secret},
            "Concat_fragment[f]": {"@in": "Concat::Fragment[f]", "tag": "a", "target": "other", "content": secret}
        })
    });
}

#[test]
fn the_settings_beside_a_credential_stay_readable() {
    let report = masked(|secret| {
        json!({
            "Class[A]": {"auth_keys": {"main": {"type": "standard", "key": secret}}, "passwords": {"ada": "canary-ada"}},
            "File[/a]": {"content": format!("standard {secret} canary-ada"), "show_diff": false},
            "File[/b]": {"content": format!("standard {}\n", &secret[7..])}
        })
    });
    assert_says(&report, "~ standard [-old-]{+new+}");
}

#[test]
fn what_one_side_withholds_is_withheld_on_both() {
    masked(
        |secret| json!({"File[/a]": {"content": format!("canary\n{secret}"), "show_diff": secret.ends_with("old")}}),
    );
}

#[test]
fn a_rename_does_not_uncover_a_secret() {
    masked(|secret| {
        let name = format!("service-{}", &secret[7..]);
        let password = "canary-service-old";
        json!({format!("A::B[{name}]"): {"a": 1, "b": 2, "c": 3, "d": 4, "dsn": format!("{password} {name} {}", &secret[7..])}, "Class[A]": {"p": sensitive(password)}})
    });
}

#[test]
fn encoded_and_hashed_forms_are_masked() {
    let key = "-----BEGIN KEY-----\ncanary0123456789abcdef\n-----END KEY-----\n";
    let forms = ["canary%27s%20%22x%22", r#"canary's \"x\""#, "canary''s \"x\"", "  canary0123456789abcdef"];
    let (base64, sha1) = ("aHVudGVyMg", "f3bbbd66a63d4bf1747940578ec3d0103530e21d");
    let new = catalog(json!({
        "Class[A]": {"secrets": sensitive(json!(["canary's \"x\"", key, "hunter2"]))},
        "File[/a]": {"content": format!("{}\n{base64}==\n{sha1}\n", forms.join("\n"))},
        "File[/b]": {"content": {"__ptype": "Binary", "__pvalue": "AABodW50ZXIy"}}
    }));
    let (_, outputs) = outputs(&[node(HOST, &catalog(json!({})), &new)]);
    ["canary", base64, sha1, "AABodW50ZXIy", "sha256"].into_iter().for_each(|word| assert_nowhere(&outputs, word));
}

#[test]
fn the_shortest_secret_inside_text_has_four_bytes() {
    let with = |content| json!({"Class[A]": {"s": sensitive(json!(["abc", "wxyz"])), "copy": content}});
    assert_says(&diff(with(""), with("abc wxyz")), "copy: '' → 'abc [masked: changed]'");
    assert_says(&diff(with(""), with("abc")), "copy: '' → [masked: changed]");
}

#[test]
fn errors_and_logs_are_masked() {
    let old = catalog(json!({"Class[A]": {"p": sensitive("canary-1")}}));
    let provenance = Provenance { secrets: vec!["canary-2".into()], ..Provenance::default() };
    let error = "bad value canary-1\n 3 | $p = Sensitive('canary \\' canary') + 1";
    let log = ["Warning: got canary-2".to_owned()];
    let new = Side { outcome: Outcome::Failed(error), provenance: Some(&provenance), log: &log, root: None };
    let (report, outputs) = outputs(&[Node { new, ..node(HOST, &old, &old) }]);
    assert_nowhere(&outputs, "canary");
    assert_says(&report, "3 | $p = Sensitive([masked: changed]) + 1");
}

#[test]
fn one_nodes_secret_is_masked_on_the_others() {
    let server = catalog(json!({"Class[Db]": {"password": sensitive("canary-db")}}));
    let [old, new] =
        [1, 2].map(|pool| catalog(json!({"File[/dsn]": {"content": format!("canary-db\npool={pool}\n")}})));
    let (_, outputs) = outputs(&[node("app", &old, &new), node("db", &server, &server)]);
    assert_nowhere(&outputs, "canary");

    let reviewer = Reviewer::new(Options::default()).unwrap();
    reviewer.add(&Node { engine: Engine::Native, ..node("app", &old, &new) }).unwrap();
    reviewer.add_untouched("db", &Residue::of(&server, None)).unwrap();
    assert!(text(&reviewer.finish(Run::default()).unwrap(), View::Standard).contains(" [masked: unchanged]\n"));
}

#[test]
fn a_static_checksum_of_withheld_content_is_masked() {
    let with = |sum: &str| {
        let file = json!({"type": "File", "title": "/a", "parameters": {"source": "puppet:///modules/a/a", "show_diff": false}});
        let document = json!({"resources": [file], "metadata": {"/a": {"checksum": {"type": "md5", "value": sum}}}});
        Catalog::read(document.to_string().as_bytes()).unwrap()
    };
    let (report, outputs) = outputs(&[node(HOST, &with("{md5}canary1"), &with("{md5}canary2"))]);
    assert_nowhere(&outputs, "canary");
    assert_says(&report, "source: [masked: changed]");
}

#[test]
fn a_masked_catalog_read_back_is_not_comparable() {
    let [old, new] =
        ["canary-1", "canary-2"].map(|secret| catalog(json!({"File[/a]": {"content": sensitive(secret)}})));
    let (_, outputs) = outputs(&[node(HOST, &old, &new)]);
    let [old, new] = ["prod", "change"]
        .map(|side| Catalog::read(outputs[&format!("{HOST}/{side}.{HOST}.pson.gz")].as_bytes()).unwrap());
    assert_eq!(old.resources, new.resources);
    let report = review(&[node(HOST, &old, &new)], Options::default());
    assert_eq!((report.nodes[0].state, report.exit_code), (State::Fail, 1));
    assert_says(&report, "File[/a]");
}

#[test]
fn a_long_secret_is_masked_on_a_node_that_shows_only_some_of_its_lines() {
    let secret: String = (0..60).map(|line| format!("user {line}: canary\n")).collect();
    let server = catalog(json!({"File[/a]": {"content": secret, "show_diff": false}}));
    let indented = secret.replace("user", "  user");
    let [old, new] = [1, 2].map(|pool| catalog(json!({"File[/b]": {"content": format!("pool={pool}\n{indented}")}})));
    let (report, outputs) = outputs(&[node("app", &old, &new), node("db", &server, &server)]);
    assert_nowhere(&outputs, "canary");
    assert_says(&report, "~ pool=[-1-]{+2+}");
}

#[test]
fn another_nodes_secret_is_not_called_unchanged_in_a_catalog_without_a_counterpart() {
    let server = catalog(json!({"Class[Db]": {"password": sensitive("canary-1")}}));
    let client = catalog(json!({"File[/dsn]": {"content": "password=canary-1"}}));
    let old = Side { outcome: Outcome::Failed("broken"), provenance: None, log: &[], root: None };
    let (_, outputs) = outputs(&[Node { old, ..node("app", &client, &client) }, node("db", &server, &server)]);
    assert!(outputs["app/change.app.pson.gz"].contains("password=[masked: changed]"), "{outputs:?}");
}

#[test]
fn a_secret_that_holds_a_nodes_name_is_masked_in_a_group() {
    let server = catalog(json!({"Class[Db]": {"passwords": sensitive(json!(["canary-a", "canary-b"]))}}));
    let old = catalog(json!({"File[/dsn]": {}}));
    let [a, b] = ["a", "b"].map(|name| catalog(json!({"File[/dsn]": {"content": format!("canary-{name}")}})));
    assert_nowhere(&outputs(&[node("a", &old, &a), node("b", &old, &b), node("db", &server, &server)]).1, "canary");
}

#[test]
fn a_credential_that_a_secret_sets_is_masked_on_its_own() {
    masked(|secret| {
        json!({
            "File[/a]": {"content": format!("[client]\npassword = \"{secret}\"\n"), "show_diff": false},
            "Exec[a]": {"environment": [sensitive(format!("API_TOKEN=other-{secret}"))], "unless": format!("test {secret}")}
        })
    });
}

#[test]
fn escapes_inside_escapes_are_masked() {
    let forms = [
        r#"canary\\u00e9 \\\"\\ud83d\\udd11\\\" \\u003cx\\u003e"#,
        "canary&#xE9; &quot;&#128273;&quot;\n  &lt;x&gt;",
        "canary%c3%a9+%22%f0%9f%94%91%22%20%3cx%3e",
        r#"canary\xC3\xA9 "\u{1F511}" <x>"#,
    ];
    let secret = sensitive("canary\u{e9} \"\u{1f511}\" <x>");
    let new = catalog(json!({"Class[A]": {"secret": secret}, "File[/a]": {"content": forms.join("\n-\n")}}));
    assert_nowhere(&outputs(&[node(HOST, &catalog(json!({})), &new)]).1, "canary");
}

#[test]
fn a_secret_is_found_after_any_amount_of_its_padding() {
    let padded = |length: usize| format!("{}canary", "0".repeat(length));
    let new = catalog(
        json!({"File[/a]": {"content": padded(20_000), "show_diff": false}, "File[/b]": {"content": padded(30_000)}}),
    );
    assert_nowhere(&outputs(&[node(HOST, &catalog(json!({})), &new)]).1, "canary");
}

#[test]
fn password_hashes_are_masked_beside_a_secret() {
    let shown = |line: &str| {
        let with = |version: &str| {
            let content = format!("{version} {line} end\n");
            json!({"Notify[a]": {"message": sensitive("hunter2")}, "File[/a]": {"content": content}})
        };
        text(&diff(with("one"), with("two")), View::Standard).contains(line)
    };
    for hash in [
        "$apr1$x7Lw$0k1sZbUvYqfE3TzGm4hAa/",
        "$2y$10$abcdefghijklmnopqrstuuQ1w2E3r4T5y6U7i8O9p0A1s2D3f4G5h",
        "$argon2id$v=19$m=64,t=2,p=1$c2FsdHNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG",
        "{SSHA}Rdescudv3JCsgt3ub+b+dWRWJTmaaJObG==",
        "SCRAM-SHA-256$4096:c2FsdA==$RdescudvJCsgt3ub=:dWRWJTmaaJObGRdes=",
    ] {
        assert!(!shown(hash), "{hash}");
    }
    for plain in ["rewrite ^/(a)(b)$ /$1$2/index.html;", "$y$suffix", "{SSHA} is the scheme", "${name}"] {
        assert!(shown(plain), "{plain}");
    }
}
