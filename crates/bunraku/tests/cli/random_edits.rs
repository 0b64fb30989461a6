//! After any edit, a run with the cache and a run without it agree.

use crate::skipping::BACKEND;
use crate::support::{Site, snapshot};
use serde_json::Value;

const HIERA: &str = "version: 5
hierarchy:
  - { name: Node, path: 'nodes/%{trusted.certname}.yaml' }
  - { name: Extra, glob: 'extra/*.yaml' }
  - { name: Pairs, lookup_key: pairs, path: pairs }
  - { name: Common, path: common.yaml }
";

const KEYS: [&str; 6] = ["a::value", "b::value", "c::value", "list", "shared", "unused"];

/// Each file that may exist. `$N` becomes a random number, and `$YAML` and `$PAIRS` random data.
const FILES: [(&str, &str); 26] = [
    ("manifests/site.pp", "include $facts['role']\nif $N == 0 { include b }"),
    ("manifests/more.pp", "notify { \"more ${$N + $facts['number']}\": }"),
    (
        "modules/a/manifests/init.pp",
        "class a ($value = $N) {
          file { '/a': content => epp('a/a.epp', { 'value' => $value }) }
          file { '/served': source => ['puppet:///modules/a/first', 'puppet:///modules/a/second'] }
          if defined('a::optional') { include a::optional }
        }",
    ),
    ("modules/a/manifests/optional.pp", "class a::optional { notify { \"optional $N ${a::twice(2)}\": } }"),
    ("modules/a/functions/twice.pp", "function a::twice($n) { $n * 2 + $N }"),
    ("modules/a/templates/a.epp", "$N <%= $value %> <%= lookup('list', Any, 'unique', []) %>"),
    ("modules/a/files/first", "first $N"),
    ("modules/a/files/second", "second $N"),
    (
        "modules/b/manifests/init.pp",
        "class b ($value = $N) {
          file { '/b': content => template('b/b.erb') }
          notify { 'b': message => b::peek($settings::modulepath.split(':')[-1]) }
        }",
    ),
    ("modules/b/templates/b.erb", "$N <%= @value %> <%= @facts['number'] %> <%= scope.call_function('lookup', ['shared', {'default_value' => 0}]) %>"),
    (
        "modules/b/lib/puppet/functions/b/peek.rb",
        "require 'puppet_x/b'
        Puppet::Functions.create_function(:'b::peek') do
          def peek(modules)
            note = File.join(modules, 'b/note')
            [$N, PuppetX::B::NUMBER, File.exist?(note) && File.read(note), Dir.glob('*', base: File.join(modules, 'c/files/tree'))]
          end
        end",
    ),
    ("modules/b/lib/puppet_x/b.rb", "module PuppetX; module B; NUMBER = $N; end; end"),
    ("modules/b/note", "note $N"),
    (
        "modules/c/manifests/init.pp",
        "class c ($value = $N) {
          file { '/c': source => 'puppet:///modules/c/tree', recurse => true }
          notify { \"c ${value} ${serverversion} ${settings::confdir}\": }
        }",
    ),
    ("modules/c/hiera.yaml", "version: 5"),
    ("modules/c/data/common.yaml", "c::value: module $N"),
    ("modules/c/files/tree/one", "$N"),
    ("modules/c/files/tree/deep/two", "$N"),
    ("site/c/manifests/init.pp", "class c { notify { 'shadow $N': } }"),
    ("data/common.yaml", "$YAML"),
    ("data/nodes/one.yaml", "$YAML"),
    ("data/nodes/three.yaml", "$YAML"),
    ("data/extra/first.yaml", "$YAML"),
    ("data/extra/second.yaml", "$YAML"),
    ("data/pairs", "$PAIRS"),
    ("../overlay/data/nodes/two.yaml", "$YAML"),
];

const OPTIONS: [&str; 6] = ["", "", "", "--puppet-version 7", "--confdir /etc/other", "--modulepath modules"];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn data(&mut self, line: fn(&str, &str) -> String) -> String {
        let mut entry = |key: &str| {
            let value = self.pick(&["1", "2", "%{facts.number}", "%{lookup('shared')}"]);
            (self.below(3) == 0)
                .then(|| line(key, if key == "shared" && value.contains("shared") { "3" } else { value }))
        };
        KEYS.into_iter().filter_map(&mut entry).collect::<String>() + &line("last", "0")
    }

    fn write(&mut self, site: &Site, (path, pattern): (&str, &str)) {
        let content = match pattern {
            "$YAML" => self.data(|key, value| format!("{key}: \"{value}\"\n")),
            "$PAIRS" => self.data(|key, value| format!("{key}={value}\n")),
            _ => "\n".repeat(self.below(2)) + &pattern.replace("$N", &self.below(3).to_string()),
        };
        site.write(path, content);
    }

    fn write_facts(&mut self, site: &Site, node: &str, role: &str) {
        site.write(&format!("facts/{node}.yaml"), format!("role: {role}\nnumber: {}", self.below(3)));
    }

    fn edit(&mut self, site: &Site) -> String {
        // Data is edited most often, as in life. The first file stays, so that there is always a manifest.
        let file = if self.below(3) == 0 { self.pick(&FILES[19..]) } else { self.pick(&FILES) };
        let is_removable = file != FILES[0] && site.path(file.0).exists();
        match self.below(10) {
            0 | 1 if is_removable => {
                site.remove(file.0);
                format!("remove {}", file.0)
            }
            2 if is_removable => {
                let (twin, _) = FILES.into_iter().rfind(|other| other.1 == file.1).unwrap();
                let content = site.read(file.0);
                site.remove(file.0).write(&if twin == file.0 { format!("{twin}.old") } else { twin.into() }, content);
                format!("rename {}", file.0)
            }
            3 => {
                let role = self.pick(&["a", "b", "c"]);
                self.write_facts(site, "four", role);
                "facts".to_owned()
            }
            _ => {
                self.write(site, file);
                format!("write {}", file.0)
            }
        }
    }
}

/// Takes out how each node was handled, and tells how many were proved untouched.
fn without_engines(mut report: Value) -> (Value, usize) {
    let engines = report["nodes"].as_array_mut().unwrap().iter_mut().map(|node| node["engine"].take());
    let untouched = engines.filter(|engine| engine == "untouched").count();
    (report, untouched)
}

fn agree_after_each_edit(seed: u64, steps: usize) {
    let (site, mut random) = (Site::empty(), Random(seed));
    site.write("hiera.yaml", HIERA).write("lib/puppet/functions/pairs.rb", BACKEND).write("../overlay/README", "");
    site.write("environment.conf", "modulepath = site:modules").write("bunraku.toml", "overlay = '../overlay'");
    FILES.into_iter().filter(|file| !file.0.starts_with("site/")).for_each(|file| random.write(&site, file));
    for (node, role) in [("one", "a"), ("two", "b"), ("three", "c")] {
        random.write_facts(&site, node, role);
    }
    let (mut untouched, mut changes) = (0, 0);
    for step in 0..steps {
        site.commit();
        let edits: Vec<_> = (0..=random.below(2)).map(|_| random.edit(&site)).collect();
        let (options, base) = (random.pick(&OPTIONS), random.below(3).min(step));
        let context = format!("seed {seed}, step {step}: {edits:?} against HEAD~{base} {options}");

        let report = |cache| without_engines(site.report(&format!("HEAD~{base} {options} {cache}")));
        let ((cached, skipped), (plain, _)) = (report(""), report("--no-cache"));
        assert_eq!(cached, plain, "{context}");
        untouched += skipped;
        changes += usize::from(plain["exit_code"] == 2);

        let catalogs = |cache| {
            site.remove("../out").run(&format!("compile --out ../out {options} {cache}"));
            snapshot(&site.path("../out"))
        };
        assert!(catalogs("") == catalogs("--no-cache"), "{context}");

        // A fleet that stayed broken would test little.
        for file in FILES.into_iter().filter(|file| !site.path(file.0).exists() && !file.0.starts_with("site/")) {
            if random.below(2) == 0 {
                random.write(&site, file);
            }
        }
    }
    assert!(untouched > 0 && changes > 0, "seed {seed} skipped {untouched} nodes and found {changes} changes");
}

#[test]
fn the_cache_never_changes_a_result() {
    let seeds = std::env::var("BUNRAKU_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let seeds: Vec<u64> = (1..=seeds).collect();
    bunraku_fleet::map_in_parallel(&seeds, 2, |seed| agree_after_each_edit(*seed, 15));
}
