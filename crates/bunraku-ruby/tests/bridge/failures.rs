use crate::host::{Run, Side};
use bunraku_ruby::Settings;
use bunraku_value::ErrorKind;
use std::time::Duration;

#[test]
fn what_is_lacking_is_unsupported_even_if_rescued() {
    let side = Side::new(&[]);
    for (code, lacking) in [
        ("Puppet::Network::HttpPool", "Puppet::Network"),
        ("scope.newscope", "Puppet::Parser::Scope#newscope"),
        ("require 'puppet/ssl'", "puppet/ssl"),
        ("Facter.value(:os)", "Facter.value"),
        ("scope.call_function('lacking', [])", "lacking"),
        ("scope.call_function('include', [Object.new])", "Ruby Object"),
    ] {
        let error = side.node().inline(&format!("<% begin; {code}; rescue Exception; end %>")).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported, "{code}");
        assert!(error.message.contains(lacking), "{error}");
    }
}

#[test]
fn a_lost_worker_fails_only_its_node() {
    let side =
        Run { settings: Settings { memory_limit: 256 << 20, ..Settings::default() }, ..Run::default() }.side(&[]);
    for (code, cause) in [
        ("exit!(3)", "exit status: 3"),
        ("exit", "called exit"),
        ("'x' * (1 << 30)", "out of memory"),
        ("require 'no_such_gem'", "no_such_gem"),
        ("def f() f end; f", "stack level too deep"),
    ] {
        let mut node = side.node();
        let error = node.inline(&format!("<% {code} %>")).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(side.node().with("code", code).inline("<% puts 'noise' %><%= @code %>").unwrap(), code);
    }
}

#[test]
fn endless_code_is_stopped() {
    let settings = Settings { time_limit: Duration::from_millis(300), ..Settings::default() };
    let side = Run { settings, ..Run::default() }.side(&[]);
    let mut node = side.node();
    let message = node.inline("<% sleep %>").unwrap_err().message.clone();
    assert_eq!(message, "Could not run the Ruby code of an inline template: it did not finish within 0.3 seconds");
    assert!(node.finish().volatile.is_some());
}

#[test]
fn a_missing_ruby_is_named() {
    let side =
        Run { settings: Settings { ruby: Some("/no/ruby".into()), ..Settings::default() }, ..Run::default() }.side(&[]);
    let message = side.node().inline("").unwrap_err().message.clone();
    assert_eq!(message, "Could not run the Ruby code of an inline template: there is no program /no/ruby");
}

#[test]
fn a_ruby_that_refuses_the_options_for_its_jit_runs_without_them() {
    let folder = tempfile::tempdir().unwrap();
    let (old, real) = (folder.path().join("ruby"), Settings::default().program().unwrap());
    let script = format!("#!/bin/sh\ncase $1 in --yjit*) exit 1;; esac\nexec '{}' \"$@\"\n", real.display());
    // Written by another process, as a file that a thread of this one has open may not be run.
    let mut install = std::process::Command::new("sh");
    assert!(
        install
            .args(["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#])
            .arg(&old)
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    let side = Run { settings: Settings { ruby: Some(old), ..Settings::default() }, ..Run::default() }.side(&[]);
    assert_eq!(side.node().inline("<%= 6 * 7 %>").unwrap(), "42");
}
