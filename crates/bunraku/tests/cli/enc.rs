use crate::support::{Ran, Site};
use serde_json::{Value, json};

/// `web` and `db`, classified by a script that prints `nodes/NAME.yaml`.
fn classified() -> Site {
    let site = Site::new();
    site.write("manifests/site.pp", "")
        .script("bin/enc", "cat \"nodes/$1.yaml\"")
        .write("bunraku.toml", "enc = 'bin/enc'");
    site.write("nodes/web.yaml", "classes: [web]").write("nodes/db.yaml", "classes: [db]");
    site
}

#[test]
fn each_side_runs_its_own_classifier() {
    let site = classified();
    assert_eq!(site.commit().states(""), "db:noop* web:noop*");
    site.write("nodes/web.yaml", "classes: { web: { port: 8080 } }");
    assert_eq!(site.states(""), "db:noop* web:core_diff");
    assert_eq!(site.commit().states("HEAD~1 HEAD --no-cache"), "db:noop web:core_diff");
    assert_eq!(site.script("bin/enc", "echo 'classes: [db]'").states(""), "db:noop* web:core_diff");
    assert_eq!(site.states("HEAD HEAD --from-enc none"), "db:core_diff web:core_diff");
}

#[test]
fn a_path_into_the_repository_is_the_sides_own_wherever_it_stands() {
    let site = classified();
    site.script("bin/enc", "cat \"$(echo \"$1\" | sed -E 's,^-d,,; s,.*[=:],,')$2.yaml\"").link("../alias", "repo");
    site.copy("nodes", "../repo-other").commit().write("nodes/web.yaml", "classes: { web: { port: 8080 } }");
    let cases = [
        ("--dir=TOP/repo/nodes/", 2),
        ("-dTOP/repo/nodes/", 2),
        ("--path=TOP/repo/none:TOP/repo/nodes/", 2),
        ("file://TOP/repo/nodes/", 2),
        ("TOP/alias/nodes/", 2),
        ("--dir=TOP/repo-other/", 0),
        ("--dir=TOP/repo/../repo-other/", 0),
    ];
    for (argument, code) in cases {
        let mut command = site.command("diff --enc");
        command.arg(format!("bin/enc {}", argument.replace("TOP", site.top())));
        let ran = Ran::from(command.output().unwrap());
        assert_eq!(ran.code, code, "{argument}: {ran:?}");
    }
}

#[test]
fn the_answer_is_an_input_of_the_cache() {
    let site = classified();
    site.script("../enc", "cat \"$1\"");
    for port in [1, 2, 1] {
        site.write("../answer", format!("classes: {{ web: {{ port: {port} }} }}"));
        let mut command = site.command("compile web --enc");
        command.arg(format!("{0}/enc {0}/answer", site.top()));
        Ran::from(command.output().unwrap()).exits(0).prints(&format!("port {port}\\n"));
    }
}

#[test]
fn a_classifier_that_fails_fails_its_node() {
    let site = classified();
    site.commit().remove("nodes/web.yaml");
    assert_eq!(site.states(""), "db:noop* web:error");
    site.run("compile web").exits(1).tells("Failed to find web via exec").tells("No such file");
    site.write("bin/enc", "").run("diff").exits(1).tells("on the new side").tells("chmod +x");
    site.remove("bin/enc").run("diff").exits(1).tells("found no node classifier at `bin/enc`");
    assert_eq!(site.script("bin/enc", "exec yes").states("--nodes web"), "web:fail");
}

#[test]
fn the_environment_steers_the_hierarchy_and_chooses_the_folder() {
    let site = classified();
    site.write("hiera.yaml", "version: 5\nhierarchy: [{ name: All, paths: ['%{environment}.yaml', common.yaml] }]");
    site.write("nodes/web.yaml", "classes: [web]\nenvironment: staging").commit();
    site.write("data/staging.yaml", "web::port: 1\ndb::port: 1");
    assert_eq!(site.states(""), "db:noop* web:core_diff");
    site.run("diff").prints("other environments (staging)");
    site.run("lookup web::port --node web").exits(0).prints("1");

    site.remove("manifests");
    for name in ["production", "staging"] {
        site.write(&format!("environments/{name}/manifests/site.pp"), format!("notify {{ '{name}': }}"));
    }
    site.commit().write("environments/staging/manifests/site.pp", "");
    assert_eq!(site.states(""), "db:noop* web:core_diff");
    site.write("nodes/db.yaml", "environment: ../modules").run("compile db").exits(1).tells("found no environment");
}

const ANSWERS: [&str; 17] = [
    "classes: [web, db]",
    "classes: [web, '::db']",
    "classes:\n  db:\n  web: { port: [1, { a: ~, 2: 'yes' }] }\nparameters: { role: given, zone: :north, none: ~ }",
    "classes: { web: { port: ~ }, db: {} }",
    ":classes: { web: '' }\n:parameters: { environment: other, trusted: 1, servername: given }\nother: 1",
    "environment: staging\nclasses: [web]",
    "{\"classes\": {\"web\": {\"port\": \"Zürich\"}}, \"parameters\": null}\r\n",
    "---\n",
    "{}",
    "\n",
    "classes: [missing]",
    "classes: { web: { unknown: 1 } }",
    "classes: web",
    "classes: { web: [1] }",
    "parameters: { facts: 1 }",
    "parameters: { day: 2020-01-01 }",
    "classes: [",
];

/// The parts of a catalog that a classifier bears on. `null` for a failure.
fn outline(catalog: &str) -> Value {
    let Ok(catalog) = serde_json::from_str::<Value>(catalog) else { return Value::Null };
    let resources = catalog["resources"].as_array().unwrap().iter();
    let resources = resources.map(|found| json!([found["type"], found["title"], found["tags"], found["parameters"]]));
    json!([catalog["environment"], catalog["classes"], resources.collect::<Vec<_>>()])
}

#[test]
fn both_engines_agree_with_puppets_own_exec_terminus() {
    let site = classified();
    let show = "[$environment, getvar('role'), $facts['role'], getvar('zone'), getvar('none'), $servername]";
    site.write("manifests/site.pp", format!("node default {{ notify {{ 'n': message => {show} }} }}"));
    site.script("bin/enc", &format!("cat {}/repo/nodes/$1.yaml", site.top())).remove("facts");
    for name in ["production", "staging"] {
        site.link(&format!("../environments/{name}"), site.path(""));
    }
    let names: Vec<_> = (0..ANSWERS.len()).map(|number| format!("n{number}")).collect();
    for (name, answer) in names.iter().zip(ANSWERS) {
        site.write(&format!("nodes/{name}.yaml"), answer).write(&format!("facts/{name}.json"), r#"{"role": "fact"}"#);
    }
    let mut puppet = site.program("ruby");
    puppet.args(["-e", include_str!("exec_terminus.rb"), site.top()]).args(&names).env("LC_ALL", "C.UTF-8");
    let expected = Ran::from(puppet.output().unwrap()).exits(0).stdout;
    assert_eq!(expected.lines().count(), ANSWERS.len());
    for engine in ["native", "puppet"] {
        site.run(&format!("compile -j1 --puppet-version 7 --engine {engine} --out ../{engine}"));
        for ((name, answer), expected) in names.iter().zip(ANSWERS).zip(expected.lines()) {
            let catalog = std::fs::read_to_string(site.path(&format!("../{engine}/{name}.json"))).unwrap_or_default();
            assert_eq!(outline(&catalog), outline(expected), "{engine}: {answer}\n{expected}");
        }
    }
}
