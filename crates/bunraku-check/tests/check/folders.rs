//! Folders that stay for want of `force`.

use crate::{found, found_between};

const FOLDER: &str = r#"File[/d/s] {"ensure": "directory"}"#;

fn purging(rest: &str) -> String {
    format!("File[/d] {{\"ensure\": \"directory\", \"recurse\": true, \"purge\": true{rest}}}\n")
}

#[test]
fn a_purge_keeps_a_folder_that_leaves_the_catalog() {
    for (rest, expected) in [
        ("", "unremoved-folder"),
        (r#", "force": false"#, "unremoved-folder"),
        (r#", "force": true"#, ""),
        (r#", "ignore": "s""#, ""),
        (r#", "replace": false"#, ""),
        (r#", "noop": true"#, ""),
        (r#", "source": "puppet:///modules/m/d""#, ""),
    ] {
        let old = purging(rest) + FOLDER + "\nFile[/d/s/t] {\"ensure\": \"directory\"}";
        assert_eq!(found_between(&old, &purging(rest)), expected, "{rest}");
    }
    let link = "File[/d/s] {\"ensure\": \"link\", \"target\": \"/e\"}\nFile[/d/s/f] {\"content\": \"\"}";
    assert_eq!(found_between(&(purging("") + link), &purging("")), "");
}

#[test]
fn a_folder_gives_way_only_to_force() {
    let absent = |rest: &str| format!("File[/d/s] {{\"ensure\": \"absent\"}}\n{rest}");
    for (new, expected) in [
        (absent("").as_str(), "unremoved-folder"),
        (r#"File[/d/s] {"content": ""}"#, "unremoved-folder"),
        (r#"File[/d/s] {"ensure": "link", "target": "/e"}"#, "unremoved-folder"),
        (r#"File[/d/s] {"ensure": "link", "target": "/e", "force": true}"#, ""),
        (r#"File[/d/s] {"ensure": "absent", "force": true}"#, ""),
        (r#"File[/d/s] {"ensure": "present"}"#, ""),
        (&absent(r#"File[/d] {"ensure": "absent", "force": true}"#), ""),
        (&absent(r#"User[s] {"ensure": "absent", "managehome": true, "home": "/d/s"}"#), ""),
    ] {
        assert_eq!(found_between(FOLDER, new), expected, "{new}");
    }
    assert_eq!(found_between(r#"File[/d/s] {"ensure": "file"}"#, &absent("")), "");
}

#[test]
fn a_file_shows_that_its_folder_is_there() {
    let inside = |name: &str| purging("") + &format!("File[/d/s/{name}] {{\"content\": \"\"}}");
    assert_eq!(found(&inside("f")), "unremoved-folder");
    assert_eq!(found_between(&inside("f"), &inside("g")), "");
    assert_eq!(found(&(purging("") + r#"File[/d/s/f] {"ensure": "absent"}"#)), "");
}
