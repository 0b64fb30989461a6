//! What a package holds, and the program's account of itself.

use crate::support::{Ran, Site, project};

const COMMANDS: [&str; 11] =
    ["compile", "diff", "merge", "check", "lookup", "verify", "facts", "apply", "resource", "completions", "man"];

#[test]
fn every_command_has_examples_that_it_accepts() {
    let site = Site::empty();
    site.run("--help").exits(0).prints("Examples:").prints("  bunraku diff\n");
    site.run("--version").exits(0).prints(concat!("bunraku ", env!("CARGO_PKG_VERSION")));
    for command in COMMANDS {
        let help = site.run(&format!("{command} --help")).exits(0).prints(&format!("\n  bunraku {command}")).stdout;
        for example in help.lines().filter_map(|line| line.strip_prefix("  bunraku ")) {
            // What stands before `--help` is checked, and nothing is run.
            let line = format!("\"$0\" {} --help", example.replace(" | ", " > ").split(" > ").next().unwrap());
            Ran::from(site.program("sh").args(["-c", &line, env!("CARGO_BIN_EXE_bunraku")]).output().unwrap()).exits(0);
        }
    }
}

#[test]
fn no_color_takes_the_colour_off_a_terminal() {
    let site = Site::new();
    site.commit().write("data/common.yaml", "web::port: 81\ndb::port: 5432\n");
    for line in ["diff", "--help"] {
        let is_coloured = |no_color: &str| {
            let mut terminal = site.program("script");
            terminal.args(["-qc", &format!("{} {line}", env!("CARGO_BIN_EXE_bunraku")), "/dev/null"]);
            Ran::from(terminal.envs([("TERM", "xterm"), ("NO_COLOR", no_color)]).output().unwrap())
                .stdout
                .contains("\x1b[1")
        };
        assert!(is_coloured("") && !is_coloured("1"), "{line}");
    }
}

#[test]
fn the_debian_package_diffs_completes_and_has_its_manual() {
    let site = Site::new();
    let shell = |script: &str| Ran::from(site.program("bash").args(["-ec", script]).output().unwrap());
    let make = format!("{}/scripts/make-deb {} ..", project().display(), env!("CARGO_BIN_EXE_bunraku"));
    shell(&format!("p=$(DPKG_DEB_COMPRESSOR_TYPE=none {make}); dpkg-deb -x $p ../root; dpkg-deb -f $p Depends"))
        .exits(0)
        .prints("libc6 (>= ");
    site.commit().write("data/common.yaml", "web::port: 81\ndb::port: 5432\n");
    shell("../root/usr/bin/bunraku diff").exits(2).prints("/etc/web.conf");
    shell("zcat ../root/usr/share/man/man1/bunraku-diff.1.gz").exits(0).prints(r"\-\-offline").prints(".SH EXAMPLES");
    shell(
        ". ../root/usr/share/bash-completion/completions/bunraku; COMP_WORDS=(bunraku diff --offl); COMP_CWORD=2
         _bunraku bunraku --offl diff; echo \"${COMPREPLY[@]}\"",
    )
    .prints("--offline");
    shell("fish -c 'source ../root/usr/share/fish/vendor_completions.d/bunraku.fish; complete -C \"bunraku diff --offl\"'")
        .prints("--offline");
    let typing = r#"zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath+=$PWD/../root/usr/share/zsh/vendor-completions; autoload compinit; compinit -uD'
        zpty -w shell 'bunraku() { print ran $*.; exit }'
        zpty -w shell $'bunraku diff --offl\t'; zpty -r shell"#;
    site.write("../typing", typing);
    shell("timeout 60 zsh ../typing").prints("ran diff --offline.");
}
