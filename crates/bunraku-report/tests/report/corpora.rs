//! Catalogs with known answers, where the corpora are at hand.

use crate::support::*;
use bunraku_catalog::Catalog;
use bunraku_report::View;
use std::fs;
use std::path::{Path, PathBuf};

fn corpus(path: &str) -> Option<PathBuf> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    Some(std::env::var_os("BUNRAKU_CORPORA").map_or(beside, PathBuf::from).join(path)).filter(|path| path.is_dir())
}

fn read(path: &Path) -> Catalog {
    Catalog::read(&fs::read(path).unwrap()).unwrap()
}

fn pair(folder: &Path) -> [Catalog; 2] {
    ["old.json", "new.json"].map(|name| read(&folder.join(name)))
}

#[test]
fn every_pair_gets_its_verdict_and_keeps_its_secrets() {
    let Some(pairs) = corpus("formats/pairs") else { return };
    let table = fs::read_to_string(pairs.join("README.md")).unwrap();
    let mut judged = 0;
    for row in table.lines().filter(|line| line.starts_with("| ")).skip(1) {
        let cells: Vec<&str> = row.split('|').map(|cell| cell.split_whitespace().next().unwrap_or("")).collect();
        let [old, new] = pair(&pairs.join(cells[1]));
        let (report, outputs) = outputs(&[node(HOST, &old, &new)]);
        assert_eq!(if report.exit_code == 0 { "same" } else { "different" }, cells[2], "{}", cells[1]);
        assert_nowhere(&outputs, "canary");
        judged += 1;
    }
    assert_eq!(judged, fs::read_dir(pairs).unwrap().count() - 1);
}

#[test]
fn every_output_works_between_any_two_formats() {
    let Some(folder) = corpus("formats/catalogs") else { return };
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let catalogs: Vec<Catalog> = paths.iter().map(|path| read(path)).collect();
    for (at, old) in catalogs.iter().enumerate() {
        let (report, _) = outputs(&[node("same", old, old), node("next", old, &catalogs[(at + 1) % catalogs.len()])]);
        assert_eq!(report.nodes[1].state.name(), "noop", "{}", paths[at].display());
    }
}

#[test]
fn the_certificate_change_has_wikimedias_counts_and_a_short_summary() {
    let Some(folder) = corpus("cp2043") else { return };
    let [old, new] = pair(&folder);
    let (report, outputs) = outputs(&[node(&new.name, &old, &new)]);
    for (view, counts) in [(View::Standard, [26, 26, 4]), (View::Core, [22, 22, 2]), (View::Full, [26, 26, 56])] {
        let [old, new, detailed] = counts;
        assert!(
            text(&report, view).contains(&format!("{old} only in the old catalog, {new} only in the new, {detailed} "))
        );
    }
    let summary = summary(&report);
    assert!(summary.len() < 25);
    for fact in [
        "renamed Cfssl::Cert[kafka__haproxykafka_kafka_11] → kafka__haproxykafka",
        "renamed Cfssl::Cert[kafka__varnishkafka_kafka_11] → kafka__varnishkafka",
        "each: profile: 'kafka_11' → (unset)",
        "changed File[/etc/haproxykafka/config.yaml]",
        "changed File[/etc/varnishkafka/statsv.conf]",
        "config.kafka.rdkafka.\"ssl.key.location\": ",
        "config.kafka.rdkafka.\"ssl.certificate.location\": ",
        "restarts Service[haproxykafka] ← ",
        "restarts Service[varnishkafka-all] ← ",
        "stays 12 files are no longer managed and stay on the host, 2 of them keys",
    ] {
        assert!(summary.iter().any(|line| line.starts_with(fact)), "{fact}");
    }
    let page: String = outputs[&format!("{}/fulldiff.html", new.name)].split(['<', '>']).step_by(2).collect();
    let original = fs::read_to_string(folder.join("report.txt")).unwrap();
    for heading in original.lines().filter(|line| !line.starts_with(' ')) {
        assert!(page.contains(heading.trim_start_matches("• ")), "{heading}");
    }
}
