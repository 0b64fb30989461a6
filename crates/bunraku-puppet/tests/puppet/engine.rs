//! These run the installed Puppet.

use bunraku_catalog::Map;
use bunraku_puppet::{Compiled, Defaults, Engine, EngineError, Node, Setup, installed_version};
use std::fs;
use std::time::Duration;
use tempfile::TempDir;

const SITE: &str = r#"
node 'web.example.org' {
  notice(Sensitive(['hello']).unwrap[0])
  $noise = inline_template('<% puts "{}"; system("echo; cat") %><%= Facter.value("role") %>')
  notify { "${facts['role']} ${trusted['extensions']['pp_role']} ${settings::confdir} ${servername} ${noise}": }
  notify { lookup('layers', Array, 'unique').join(' '): }
  @service { 'virtual, and a type whose providers ask Facter': }
  Service <| title == 'none' |>
}
node 'lax' { notify { "a${undefined}b": } }
node 'exits' { inline_template('<% warn "last words"; exit!(3) %>') }
node 'raises' { inline_template('<% raise Exception, "the cause" %>') }
node 'hangs' { inline_template('<% sleep %>') }
node 'clash' { include clash::part }
node 'defines' { echo { 'again': } }
define echo { notify { $title: } }
"#;

fn repository(defaults: Defaults) -> (TempDir, Setup) {
    let folder = TempDir::with_prefix("code é ").unwrap();
    let root = folder.path().to_owned();
    let hiera = |data| format!("{{version: 5, hierarchy: [{{name: all, datadir: ., path: {data}}}]}}");
    for (name, text) in [
        ("site.pp", SITE),
        ("hiera.yaml", &hiera("environment-data.yaml")),
        ("global.yaml", &hiera("global-data.yaml")),
        ("environment-data.yaml", "layers: [environment]"),
        ("global-data.yaml", "layers: [global]"),
    ] {
        fs::write(root.join(name), text).unwrap();
    }
    let setup = Setup {
        ruby: None,
        environment: "production".into(),
        manifest: root.join("site.pp"),
        modulepath: vec![root.join("modules")],
        vendormoduledir: None,
        hiera_config: Some(root.join("global.yaml")),
        confdir: "/srv/puppet".into(),
        defaults,
        storeconfigs: false,
        confinement: Default::default(),
        time_limit: Duration::from_secs(600),
        server_facts: Map::from_iter([("servername", "primary".into())]),
        root,
    };
    (folder, setup)
}

fn compile(engine: &Engine, name: &str) -> Result<Compiled, EngineError> {
    let facts = &Map::from_iter([("role", "café".into())]);
    engine.compile(&Node {
        name,
        facts,
        trusted_extensions: &Map::from_iter([("pp_role", "web".into())]),
        classes: "",
        parameters: "",
    })
}

fn notifications(compiled: Compiled) -> Vec<String> {
    let resources = compiled.catalog.unwrap().resources.into_iter();
    resources.filter(|resource| resource.type_name == "Notify").map(|resource| resource.title.into()).collect()
}

#[test]
fn compiles_node_after_node_and_replaces_a_dead_worker() {
    let (_folder, setup) = repository(Defaults::Puppet7);
    let engine = Engine::new(setup);
    assert_eq!(installed_version(None, &Default::default()).unwrap().split('.').count(), 3);

    let web = compile(&engine, "web.example.org").unwrap();
    assert_eq!(web.log, [("notice".to_owned(), "hello".to_owned())]);
    assert_eq!(web.secrets, ["hello"]);
    assert_eq!(notifications(web), ["café web /srv/puppet primary café", "global environment"]);
    for _ in 0..2 {
        let lax = compile(&engine, "lax").unwrap();
        assert!(lax.secrets.is_empty());
        assert!(matches!(&lax.log[..], [(level, text)] if level == "warning" && text.contains("Unknown variable")));
    }

    let death = compile(&engine, "exits").unwrap_err().to_string();
    assert!(death.contains("exit status: 3") && death.ends_with("last words"), "{death}");
    let death = compile(&engine, "raises").unwrap_err().to_string();
    assert!(death.ends_with("the cause (Exception)"), "{death}");
    assert_eq!(notifications(compile(&engine, "lax").unwrap()), ["ab"]);
}

#[test]
fn puppet_8_defaults_refuse_an_unknown_variable() {
    let (_folder, setup) = repository(Defaults::Puppet8);
    let error = compile(&Engine::new(setup), "lax").unwrap().catalog.unwrap_err();
    assert!(error.contains("Unknown variable") && error.contains("site.pp, line: 10"), "{error}");
}

#[test]
fn a_refused_manifest_fails_every_node_that_needs_it() {
    let (folder, setup) = repository(Defaults::Puppet7);
    let manifests = folder.path().join("modules/clash/manifests");
    fs::create_dir_all(&manifests).unwrap();
    fs::write(manifests.join("init.pp"), "class clash {}").unwrap();
    fs::write(manifests.join("part.pp"), "class clash::part {}").unwrap();
    let engine = Engine::new(setup);
    for _ in 0..2 {
        assert_eq!(notifications(compile(&engine, "defines").unwrap()), ["again"]);
        let error = compile(&engine, "clash").unwrap().catalog.unwrap_err();
        assert!(error.contains("Node 'clash' is already defined"), "{error}");
    }
}

#[test]
fn a_compile_that_never_ends_is_stopped() {
    let (_folder, setup) = repository(Defaults::Puppet7);
    let engine = Engine::new(Setup { time_limit: Duration::from_secs(1), ..setup });
    let error = compile(&engine, "hangs").unwrap_err().to_string();
    assert!(error.contains("more than 1 seconds"), "{error}");
}

#[test]
fn a_missing_ruby_is_named() {
    let (folder, setup) = repository(Defaults::Puppet7);
    let error = compile(&Engine::new(Setup { ruby: Some(folder.path().join("no-ruby")), ..setup }), "lax").unwrap_err();
    assert!(matches!(&error, EngineError::NotInstalled(reason) if reason.contains("no-ruby")), "{error}");
}
