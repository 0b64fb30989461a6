//! Runs the shell steps of `examples/ci` on the clones and with the variables that each service gives them.

use crate::support::{Ran, Site, project, states};
use serde_json::Value;
use std::path::Path;

/// What a change sets in `web`'s data, the job's exit code, and the states in its report.
const CHANGES: [(&str, i32, &str); 3] =
    [("# nothing", 0, "noop"), ("web::port: 1", 0, "core_diff"), ("web::port: [", 1, "error")];

fn recipe(name: &str) -> String {
    std::fs::read_to_string(project().join("examples/ci").join(name)).unwrap()
}

fn yaml(name: &str) -> Value {
    let document = bunraku_yaml::from_yaml(recipe(name).as_bytes(), bunraku_yaml::Mode::Data).unwrap();
    serde_json::from_str(&bunraku_yaml::to_json(&document)).unwrap()
}

/// A remote where `topic` holds the change, `main` has moved on since, and `merged` is the two together.
fn remote(change: &str) -> Site {
    let site = Site::new();
    site.commit().git(&["switch", "--quiet", "--create", "topic"]);
    site.write("data/nodes/web.yaml", format!("other: 1\n{change}")).commit().git(&["switch", "--quiet", "main"]);
    site.write("data/nodes/db.yaml", "db::port: 1").commit().git(&["switch", "--quiet", "--create", "merged"]);
    site.git(&["merge", "--quiet", "--no-edit", "topic"]);
    site.git(&["switch", "--quiet", "main"]);
    site
}

fn commit(site: &Site, revision: &str) -> String {
    site.git(&["rev-parse", revision]).trim().to_owned()
}

/// Makes `../job` a fresh clone at a revision.
fn check_out(site: &Site, revision: &str) {
    site.remove("../job").git(&["clone", "--quiet", ".", "../job"]);
    site.git(&["-C", "../job", "checkout", "--quiet", "--detach", &commit(site, revision)]);
}

fn run(site: &Site, shell: &[&str], script: &str, variables: &[(&str, &str)]) -> Ran {
    let own_folder = Path::new(env!("CARGO_BIN_EXE_bunraku")).parent().unwrap();
    let mut command = site.program(shell[0]);
    command.args(&shell[1..]).arg(script).current_dir(site.path("../job")).envs(variables.iter().copied());
    command.env("PATH", format!("{}:{}", own_folder.display(), std::env::var("PATH").unwrap()));
    command.output().unwrap().into()
}

/// Checks that only the change is in the report, and gives its `build.json`.
fn report(site: &Site, folder: &str, state: &str) -> Value {
    let read = |name: &str| serde_json::from_str::<Value>(&site.read(&format!("{folder}/{name}"))).unwrap();
    let nodes = serde_json::json!({ "nodes": [read("db/host.json"), read("web/host.json")] });
    assert_eq!(states(&nodes).replace('*', ""), format!("db:noop web:{state}"));
    read("build.json")
}

#[test]
fn github_actions() {
    let workflow = yaml("github.yml");
    let steps = workflow["jobs"]["diff"]["steps"].as_array().unwrap();
    let script = steps.iter().find_map(|step| step["run"].as_str()).unwrap();
    for (change, code, state) in CHANGES {
        let site = remote(change);
        check_out(&site, "merged");
        let variables = [("GITHUB_RUN_NUMBER", "7"), ("GITHUB_STEP_SUMMARY", "../summary")];
        run(&site, &["bash", "-eo", "pipefail", "-c"], script, &variables).exits(code);
        assert_eq!(report(&site, "../job/report", state)["job_id"], 7);
        assert!(site.read("../summary").contains("2 nodes"));
    }
}

#[test]
fn gitlab_ci() {
    let pipeline = yaml("gitlab.yml");
    let lines: Vec<_> =
        pipeline["bunraku"]["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    for (change, code, state) in CHANGES {
        let site = remote(change);
        for (built, target) in [("topic", String::new()), ("merged", commit(&site, "main"))] {
            check_out(&site, built);
            let variables = [
                ("CI_JOB_ID", "12345678901"),
                ("CI_COMMIT_SHA", &commit(&site, built)),
                ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &commit(&site, "topic~1")),
                ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &target),
            ];
            run(&site, &["bash", "-eo", "pipefail", "-c"], &lines.join("\n"), &variables).exits(code);
            assert_eq!(report(&site, "../job/report", state)["job_id"], 12_345_678_901_u64);
        }
    }
}

#[test]
fn jenkins() {
    let pipeline = recipe("Jenkinsfile");
    let script = pipeline.split("'''").nth(1).unwrap();
    assert!(!script.contains('\\'), "Groovy would read the backslash before the shell does");
    for (change, code, state) in CHANGES {
        let site = remote(change);
        check_out(&site, "main");
        site.git(&["update-ref", "refs/changes/34/1234/1", "topic"]);
        let variables = [("BUILD_NUMBER", "7"), ("GERRIT_BRANCH", "main"), ("GERRIT_CHANGE_NUMBER", "1234")];
        run(&site, &["sh", "-xec"], script, &variables).exits(code);
        let build = report(&site, "../job/report", state);
        assert_eq!([&build["job_id"], &build["change_id"]], [7, 1234]);
    }
}

/// Runs a Job's one container, with the variables that a user fills in or Kubernetes adds.
fn run_pod(site: &Site, job: &Value, given: &[(&str, &str)]) -> Ran {
    let container = &job["spec"]["template"]["spec"]["containers"][0];
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let [shell, option, script] = [&container["command"][0], &container["command"][1], &container["args"][0]].map(text);
    let own = container["env"].as_array().unwrap().iter();
    let own = own.map(|variable| (variable["name"].as_str().unwrap(), variable["value"].as_str().unwrap()));
    site.remove("../job").write("../job/.keep", "");
    run(site, &[&shell, &option], &script, &own.chain(given.iter().copied()).collect::<Vec<_>>())
}

#[test]
fn kubernetes() {
    let (shards, merge) = (yaml("kubernetes-shards.yml"), yaml("kubernetes-merge.yml"));
    for (change, code, state) in CHANGES {
        let site = remote(change);
        let [repository, reports] = ["", "../reports"].map(|path| site.path(path).display().to_string());
        let (from, to) = (commit(&site, "main"), commit(&site, "merged"));
        let given = [("REPOSITORY", &*repository), ("FROM", &from), ("TO", &to), ("REPORTS", &reports)];
        for index in 0..shards["spec"]["completions"].as_u64().unwrap() {
            run_pod(&site, &merge, &given).exits(1);
            run_pod(&site, &shards, &[&given[..], &[("JOB_COMPLETION_INDEX", &index.to_string())]].concat()).exits(0);
        }
        run_pod(&site, &merge, &given).exits(code);
        report(&site, "../reports/report", state);
        run_pod(&site, &shards, &[&given[..], &[("JOB_COMPLETION_INDEX", "0"), ("TO", "none")]].concat()).exits(1);
    }
}
