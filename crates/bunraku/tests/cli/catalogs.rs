use crate::support::Site;

fn compiled_twice() -> Site {
    let site = Site::new();
    site.run("compile --out ../old").exits(0);
    site.write("data/nodes/web.yaml", "web::port: 8080").run("compile --out ../new").exits(0);
    site
}

#[test]
fn two_files_are_a_fleet_of_one() {
    let site = compiled_twice();
    assert_eq!(site.states("../old/web.json ../new/web.json"), "web:core_diff");
    site.run("diff ../old/db.json ../new/db.json").exits(0);
    site.run("diff ../old/db.json facts/web.json").exits(1).tells("cannot read facts/web.json");
    site.run("diff ../old/db.json ../new/mail.json").exits(1).tells("`../new/mail.json` is not a file or a folder");
    site.run("diff ../old/db.json ../new").exits(1).tells("cannot compare a file with a folder");
}

#[test]
fn two_folders_account_for_every_node() {
    let site = compiled_twice();
    assert_eq!(site.states("../old ../new"), "db:noop web:core_diff");
    assert_eq!(site.states("../old ../new --nodes C:db"), "db:noop");
    site.write("../new/web.log", "warning: first line\nsecond line\n").run("diff ../old ../new").prints("second line");
    site.class("db", "fail('broken')").run("compile db --out ../new").exits(1);
    site.write("../old/gone.json", site.read("../old/db.json")).write("../new/web.json", "{");
    assert_eq!(site.states("../old ../new"), "db:error gone:fail web:fail");
    assert_eq!(site.write("../new/db.error", "unsupported: x").states("../old ../new --nodes db"), "db:fail");
}

#[test]
fn two_empty_folders_are_an_error() {
    let site = Site::empty();
    site.write("a/README", "")
        .write("b/README", "")
        .run("diff a b")
        .exits(1)
        .tells("found nothing to compare in a or b");
}

#[test]
fn folders_are_grouped_by_the_addresses_in_facts_or_host_resources() {
    let site = Site::empty();
    for (folder, port) in [("old", 80), ("new", 81)] {
        for (node, address) in [("a", "10.0.0.1"), ("b", "10.0.0.2")] {
            let resources = serde_json::json!({"resources": [
                {"type": "File", "title": "/a", "parameters": {"content": format!("listen {address} {port}\n")}},
                {"type": "Host", "title": "b", "parameters": {"ip": "10.0.0.2"}}
            ]});
            site.write(&format!("{folder}/{node}.json"), resources.to_string());
        }
    }
    site.run("diff old new").never_says("<address>");
    site.write("facts/a.yaml", "networking: { ip: 10.0.0.1 }");
    site.run("diff old new").prints("On 2 hosts").prints("listen <address> [-80-]{+81+}");
}
