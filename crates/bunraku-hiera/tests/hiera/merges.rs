//! Merges of seeded random data, against Puppet's.

use crate::node::{Repository, yaml};
use bunraku_hiera::Request;
use bunraku_value::{Map, PuppetVersion, Value};
use std::io::Write;
use std::process::{Command, Stdio};

const MERGES: [&str; 9] = [
    "first",
    "unique",
    "hash",
    "deep",
    "reverse_deep",
    "{strategy: deep, knockout_prefix: '--'}",
    "{strategy: deep, sort_merged_arrays: true}",
    "{strategy: deep, merge_hash_arrays: true}",
    "{strategy: deep, merge_hash_arrays: true, knockout_prefix: '--'}",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn value(&mut self, depth: usize) -> Value {
        const SCALARS: [&str; 14] = ["a", "a", "b", "b", "c", "d", "--a", "--b", "'--'", "1", "1.0", "2", "false", "~"];
        let (kind, length) = (if depth == 0 { 0 } else { self.below(8) }, self.below(4));
        match kind {
            0 => yaml(SCALARS[self.below(SCALARS.len())]),
            1 | 2 => (0..=length).map(|_| self.value(0)).collect::<Vec<_>>().into(),
            3 => (0..length).map(|_| self.value(depth - 1)).collect::<Vec<_>>().into(),
            _ => (0..length)
                .map(|_| (["x", "y", "z"][self.below(3)].into(), self.value(depth - 1)))
                .collect::<Map>()
                .into(),
        }
    }
}

#[test]
fn merges_equal_puppets() {
    let mut random = Random(7);
    let case = |n: usize| vec![yaml(MERGES[n % MERGES.len()]), random.value(3), random.value(3), random.value(3)];
    let cases: Vec<Vec<Value>> = (0..4000).map(case).collect();

    let mut puppet = Command::new("ruby")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hiera/merge.rb"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let line = |case: &Vec<Value>| bunraku_yaml::to_json(&case.clone().into()).replace(['\n', ' '], "") + "\n";
    puppet.stdin.take().unwrap().write_all(cases.iter().map(line).collect::<String>().as_bytes()).unwrap();
    let expected = String::from_utf8(puppet.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(expected.lines().count(), cases.len());

    let level = |index: usize| {
        let entries = cases.iter().enumerate().map(|(n, case)| (format!("k{n}").into(), case[index].clone()));
        bunraku_yaml::to_yaml(&entries.collect::<Map>().into())
    };
    let config = "{version: 5, hierarchy: [{name: A, path: a}, {name: B, path: b}, {name: C, path: c}]}";
    let repository =
        Repository::new(&[("hiera.yaml", config), ("data/a", &level(1)), ("data/b", &level(2)), ("data/c", &level(3))]);
    let mut node = repository.node(PuppetVersion::V8, "");
    for (n, (case, expected)) in cases.iter().zip(expected.lines()).enumerate() {
        let ours = node.show(&Request { merge: Some(case[0].clone()), ..Request::key(format!("k{n}")) });
        assert_eq!(if ours.starts_with("Failed: ") { "error" } else { &ours }, expected, "{}", line(case));
    }
}
