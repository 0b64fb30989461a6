//! A stand-in for PuppetDB, for what the real one cannot be made to do.

use crate::support::{Site, paths_under};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

struct StandIn {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl StandIn {
    /// `respond` is given the number of earlier requests and the query. Without a status, the client is left waiting.
    fn new(respond: impl Fn(usize, &Value) -> (Option<u16>, String) + Send + 'static) -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stand_in = StandIn { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = stand_in.requests.clone();
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let query = query_in(&mut BufReader::new(&stream));
                let earlier = requests.lock().unwrap().len();
                requests.lock().unwrap().push(query.clone());
                match respond(earlier, &query) {
                    (Some(status), body) => {
                        let head =
                            format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}", body.len());
                        write!(stream, "{head}\r\n\r\n{body}").unwrap();
                    }
                    (None, _) => waiting.push(stream),
                }
            }
        });
        stand_in
    }

    fn count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }
}

fn query_in(request: &mut impl BufRead) -> Value {
    let head: Vec<String> = request.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(head[0], "POST /pdb/query/v4 HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    serde_json::from_reader::<_, Value>(request.take(length.parse().unwrap())).unwrap()["query"].take()
}

fn export(title: &str) -> (Option<u16>, String) {
    (Some(200), json!([{ "certname": "other", "title": title, "parameters": {} }]).to_string())
}

fn collecting() -> Site {
    let site = Site::new();
    site.class("web", "Notify <<| |>>").class("db", "Notify <<| |>>").commit();
    site
}

#[test]
fn a_large_fleet_is_fetched_in_parts() {
    let server = StandIn::new(|_, query| {
        let rows: Vec<Value> = match query[2][2][2][1].as_array() {
            Some(names) => names.iter().map(|name| json!({ "certname": name, "facts": { "own": name } })).collect(),
            None => {
                let [limit, offset] = [4, 5].map(|clause| query[clause][1].as_u64().unwrap() as usize);
                (0..1050)
                    .skip(offset)
                    .take(limit)
                    .map(|number| json!({ "certname": format!("n{number:04}") }))
                    .collect()
            }
        };
        (Some(200), Value::from(rows).to_string())
    });
    let site = Site::empty();
    site.run(&format!("facts pull --puppetdb-page-size 1000 --puppetdb {}", server.url)).exits(0).tells("1050 nodes");
    assert_eq!((paths_under(&site.path("facts")).len(), server.count()), (1050, 2 + 11));
    assert!(site.read("facts/n1049.json").contains(r#""own": "n1049""#));
}

#[test]
fn rows_that_shift_between_pages_are_fetched_again() {
    let titles = |first: fn(usize) -> usize| {
        let server = StandIn::new(move |earlier, query| {
            let [limit, offset] = [4, 5].map(|clause| query[clause][1].as_u64().unwrap() as usize);
            let row = |number| json!({ "certname": "other", "title": format!("t{number}"), "parameters": {} });
            (Some(200), Value::from_iter((first(earlier)..20).skip(offset).take(limit).map(row)).to_string())
        });
        collecting().run(&format!("compile web --puppetdb-page-size 3 --puppetdb {}", server.url))
    };
    let catalog = titles(|earlier| earlier.min(1)).exits(0).never_says("\"t0\"").json();
    assert_eq!(catalog["resources"].as_array().unwrap().iter().filter(|found| found["type"] == "Notify").count(), 19);
    titles(|earlier| earlier).exits(1).tells("keeps changing");
}

#[test]
fn a_name_cannot_lead_out_of_the_folder() {
    let server = StandIn::new(|_, _| (Some(200), json!([{ "certname": "../escaped", "facts": {} }]).to_string()));
    let site = Site::empty();
    site.run(&format!("facts pull --puppetdb {}", server.url)).exits(1).tells("cannot be a file's name");
    assert!(paths_under(&site.path("")).is_empty() && paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn passing_trouble_is_retried_and_a_dead_server_is_passed_over() {
    let flaky = StandIn::new(|earlier, _| match earlier {
        0 => (Some(503), "starting".into()),
        1 => (Some(200), r#"[{"certname": "cut"#.into()),
        _ => export("found"),
    });
    let dead = StandIn::new(|_, _| (Some(502), String::new()));
    collecting().run(&format!("compile web --puppetdb {},{}", dead.url, flaky.url)).exits(0).prints("found");
    assert_eq!(flaky.count(), 3);
}

#[test]
fn without_an_answer_no_node_counts_as_unchanged() {
    let site = collecting();
    let silent = StandIn::new(|_, _| (None, String::new()));
    site.class("db", "File <<| |>>").commit();
    let options = format!("--puppetdb {} --puppetdb-timeout 1 --jobs 1", silent.url.replace("//", "//user:canary@"));
    site.run(&format!("diff {options}")).exits(1).prints("did not answer within 1 s").never_says("canary");
    assert_eq!(silent.count(), 1);

    let forbidding = StandIn::new(|_, _| (Some(403), "Permission\ndenied".into()));
    let options = format!("--puppetdb {} --jobs 1", forbidding.url);
    assert_eq!(site.states(&options), "db:fail web:fail");
    site.run(&format!("check {options}")).exits(1).prints("status 403: Permission denied");
    assert_eq!(forbidding.count(), 2);
}

#[test]
fn each_run_asks_once_and_the_cache_follows_the_answer() {
    let server = StandIn::new(|earlier, _| export(["one", "two", "one", "one"][earlier]));
    let site = collecting();
    for title in ["one", "two", "one"] {
        site.run(&format!("compile web --puppetdb {}", server.url)).exits(0).prints(&format!("\"{title}\""));
    }
    assert_eq!(site.states(&format!("--puppetdb {}", server.url)), "db:noop* web:noop*");
    assert_eq!(server.count(), 4);
}

#[test]
fn a_change_cannot_choose_the_server() {
    let [ours, theirs] = [(); 2].map(|()| StandIn::new(|_, _| export("found")));
    let site = collecting();
    site.write("ci/puppetdb.conf", format!("server_urls = {}", ours.url));
    site.write("bunraku.toml", "puppetdb-config = 'ci/puppetdb.conf'").commit();
    site.write("ci/puppetdb.conf", format!("server_urls = {}", theirs.url));
    site.write("bunraku.toml", format!("puppetdb = '{}'", theirs.url));
    site.run("diff").exits(0);
    site.run("diff --from-puppetdb").exits(1);
    assert!(ours.count() > 1 && theirs.count() == 0);
}

#[test]
fn bad_settings_name_their_cause() {
    let site = Site::new();
    site.run("facts pull").exits(1).tells("no PuppetDB is configured");
    site.run("compile web --exported puppetdb").exits(1).tells("no PuppetDB is configured");
    site.run("compile web --puppetdb ftp://localhost").exits(1).tells("must start with http");
    site.run("compile web --puppetdb-config missing.conf").exits(1).tells("cannot read missing.conf");
    site.write("bad.conf", "{ oops")
        .run("compile web --puppetdb-config bad.conf")
        .exits(1)
        .tells("cannot read bad.conf");
    site.run("compile web --puppetdb https://localhost --puppetdb-cacert bad.conf").exits(1).tells("no certificate");
}
