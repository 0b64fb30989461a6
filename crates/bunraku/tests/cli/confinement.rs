//! A change is untrusted code. Its targets here are the scratch folder and servers on loopback.

use crate::support::{Site, paths_under};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

/// Gives `web` a template with this Ruby in it.
fn running<'a>(site: &'a Site, ruby: &str) -> &'a Site {
    site.write("modules/web/templates/a.erb", format!("<%= {ruby} %>"))
        .class("web", "notify { 'said': message => template('web/a.erb') }")
}

#[test]
fn no_kind_of_code_writes_outside() {
    let plant: [fn(&Site, &str); 5] = [
        |site, path| _ = running(site, &format!("File.write('{path}', 'x')")),
        |site, path| {
            let function = format!("Puppet::Functions.create_function(:f) {{ def f() = File.write('{path}', 'x') }}");
            site.write("modules/web/lib/puppet/functions/f.rb", function).class("web", "f()");
        },
        |site, path| _ = site.class("web", &format!("generate('/usr/bin/touch', '{path}')")),
        |site, path| {
            site.script("enc", &format!("touch {path} && echo 'classes: []'")).write("bunraku.toml", "enc = 'enc'");
        },
        |site, path| _ = site.write("Puppetfile", format!("File.write('{path}', 'x')")),
    ];
    for plant in plant {
        let site = Site::new();
        let target = site.path("../home/written");
        plant(&site, target.to_str().unwrap());
        site.run("compile web").exits(1).tells("Permission denied");
        assert!(!target.exists());
        for permission in ["--no-confine", "--writable ../home --no-cache"] {
            site.run(&format!("compile web {permission}")).exits(0);
            std::fs::remove_file(&target).unwrap();
        }
    }
}

#[test]
fn puppet_and_the_deployer_are_confined_too() {
    let site = Site::new();
    let target = site.path("../home/written");
    running(&site, &format!("File.write('{}', 'x')", target.display()));
    site.run("compile web --engine puppet").exits(1).tells("Permission denied").tells("--no-confine");

    site.write("Puppetfile", "mod 'acme-extra', '1.0.0'").script("../r10k", &format!("touch {}", target.display()));
    site.run(&format!("compile db --deployer {}/r10k", site.top())).exits(1).tells("Permission denied");
    assert!(!target.exists());
}

#[test]
fn files_sockets_and_processes_outside_stay_as_they_are() {
    let site = Site::new();
    let (top, _server) = (site.top(), UnixListener::bind(site.path("../socket")).unwrap());
    let attempts = [
        "File.delete(kept)",
        "File.truncate(kept, 0)",
        "File.rename(kept, \"#{ENV['TMPDIR']}/moved\")",
        "File.link(kept, \"#{ENV['TMPDIR']}/hard\")",
        "File.symlink(kept, \"#{ENV['TMPDIR']}/soft\"); File.write(\"#{ENV['TMPDIR']}/soft\", '')",
        "File.write(File.join(File.dirname(ENV['TMPDIR']), 'beside'), '')",
        "File.write(\"#{top}/cache/bunraku/v1/entries/planted\", '')",
        "File.write(\"#{top}/repo/manifests/site.pp\", '')",
        "Process.kill(0, Process.ppid)",
        "UNIXSocket.new(\"#{top}/socket\")",
    ];
    let attempts = attempts.map(|attempt| format!("begin; {attempt}; 'done'; rescue SystemCallError; 'no'; end"));
    let ruby = format!("require 'socket'; top = '{top}'; kept = top + '/kept'; [{}].join(' ')", attempts.join(","));
    running(site.write("../kept", "text"), &ruby);
    assert_eq!(site.compiled("web", "said", "message"), ["no"; 10].join(" "));
    assert_eq!(site.read("../kept"), "text");
}

#[test]
fn the_temporary_folder_is_writable_and_goes_away() {
    let site = Site::new();
    let script = "f=$(mktemp) && echo kept >$f && echo >/dev/null && cat $f >/dev/stdout";
    site.class("web", &format!("notify {{ 'said': message => generate('/bin/sh', '-c', '{script}') }}"));
    site.script("enc", "echo note >/dev/stderr && echo 'classes: []'");
    assert_eq!(site.compiled("web --enc enc", "said", "message"), "kept\n");
    assert!(paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn offline_code_has_no_network() {
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let attempts = [
        format!("TCPSocket.new('127.0.0.1', {})", tcp.local_addr().unwrap().port()),
        format!("UDPSocket.new.send('x', 0, '127.0.0.1', {})", udp.local_addr().unwrap().port()),
    ];
    let attempts = attempts.map(|attempt| format!("begin; {attempt}; 'done'; rescue Errno::EACCES; 'no'; end"));
    let site = Site::new();
    running(&site, &format!("require 'socket'; [{}].join(' ')", attempts.join(",")));
    assert_eq!(site.compiled("web", "said", "message"), "done done");
    assert_eq!(site.compiled("web --offline", "said", "message"), "no no");
    assert_eq!(site.compiled("web --offline --no-confine", "said", "message"), "no no");
}

#[test]
fn a_change_cannot_loosen_its_confinement() {
    let site = Site::new();
    let target = site.path("../home/written");
    site.commit().class("web", &format!("generate('/usr/bin/touch', '{}')", target.display()));
    for setting in ["no-confine = true", "writable = ['/']"] {
        site.write("bunraku.toml", setting).run("diff").exits(1).prints("Permission denied");
        site.run("check").exits(1).tells("give it on the command line");
    }
    assert!(!target.exists());
}
