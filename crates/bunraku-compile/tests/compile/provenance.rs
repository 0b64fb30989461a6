use crate::compile;
use bunraku_catalog::InputSource;

const FILES: [(&str, &str); 4] = [
    ("hiera.yaml", "version: 5\nhierarchy: [{name: common, path: common.yaml}]"),
    ("data/common.yaml", "db::password: hunter2-secret"),
    ("modules/db/templates/db.epp", "password=<%= $password %>"),
    (
        "manifests/site.pp",
        "class db($password) {
           $wrapped = Sensitive($password)
           file { '/etc/db':
             content => epp('db/db.epp', { password => $wrapped.unwrap }),
           }
         }
         include db",
    ),
];

#[test]
fn a_class_is_tied_to_its_keys_and_templates() {
    let compilation = compile(&FILES);
    let catalog = compilation.catalog.unwrap();
    let describe = |input: &bunraku_catalog::Input| match &input.source {
        InputSource::Hiera { key, file, .. } => format!("{} {key} in {file}", catalog.resources[input.used_by]),
        InputSource::Template { path, .. } => format!("{} {path}", catalog.resources[input.used_by]),
    };
    let inputs: Vec<_> = compilation.provenance.inputs.iter().map(describe).collect();
    assert_eq!(inputs, ["Class[Db] db::password in data/common.yaml", "Class[Db] modules/db/templates/db.epp"]);
    assert_eq!(compilation.provenance.parameter_line(catalog.resources.len() - 1, 0), Some(4));
}

#[test]
fn a_secret_is_remembered_though_the_catalog_holds_it_unwrapped() {
    assert_eq!(compile(&FILES).provenance.secrets, ["hunter2-secret"]);
}
