//! Files as editors save them.

use crate::support::Site;

fn spellings(text: &str) -> [(&'static str, Vec<u8>); 4] {
    [
        ("plain", text.into()),
        ("crlf", text.replace('\n', "\r\n").into()),
        ("bom", format!("\u{feff}{text}").into()),
        ("utf16", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ]
}

#[test]
fn data_manifests_templates_and_files_read_as_puppet_reads_them() {
    let site = Site::empty();
    site.write("manifests/site.pp", "include $trusted['certname']");
    let kinds = [
        ("data", "data/common.yaml", "NAME::a: Zürich\nNAME::b: |\n  one\n  two\n", "[$a, $b]"),
        ("marked", "data/common.yaml", "---\nNAME::a: Zürich\n", "$a"),
        ("epp", "templates/t.epp", "Zürich <%= 1 -%>\ntwo\n", "epp('NAME/t')"),
        ("erb", "templates/t", "Zürich <%= 1 -%>\ntwo\n", "template('NAME/t')"),
        ("file", "files/t", "Zürich\n", "file('NAME/t')"),
        ("code", "manifests/init.pp", "# Zürich\nclass NAME { notify { 'é\n': } }\n", ""),
    ];
    for (kind, path, text, expression) in kinds {
        for (position, (spelling, _)) in spellings("").into_iter().enumerate() {
            let name = format!("{kind}_{spelling}");
            let class = format!("class NAME ($a = 0, $b = 0) {{ notify {{ 'n': message => {expression} }} }}");
            site.write(&format!("facts/{name}.json"), "{}").write(&format!("modules/{name}/hiera.yaml"), "version: 5");
            site.write(&format!("modules/{name}/manifests/init.pp"), class.replace("NAME", &name));
            site.write(&format!("modules/{name}/{path}"), &spellings(&text.replace("NAME", &name))[position].1);
        }
    }
    site.run("verify -j1")
        .exits(0)
        .prints("24 of 24 nodes equal")
        .prints("erb_bom: equal\n")
        .prints("file_bom: equal\n");
    site.run("compile *_plain,*_crlf --out ../out").exits(0).tells("12 nodes compiled");
    site.run("compile marked_bom").exits(1).tells("byte order mark");
    site.run("compile code_bom").exits(1).tells("Byte Order mark");
    site.run("compile epp_bom").exits(1).tells("Byte Order mark");
}

#[test]
fn the_settings_read_alike_in_every_spelling() {
    let site = Site::new();
    site.class("web", "notify { 'n': message => $facts['site'] }");
    for (spelling, bytes) in spellings("# Réglages\nfact = ['site=Zürich']\n") {
        assert_eq!(site.write("bunraku.toml", bytes).compiled("web", "n", "message"), "Zürich", "{spelling}");
    }
    site.write("bunraku.toml", b"\n# R\xe9glages").run("compile web").exits(1).tells("line 2 is not valid UTF-8");
}
