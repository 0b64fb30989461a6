use crate::error;
use bunraku_value::{ErrorKind, Location};

const NTP: (&str, &str) = ("modules/ntp/manifests/init.pp", "class ntp(Array $servers = []) {}");
const NTP_CONFIG: (&str, &str) = ("modules/ntp/manifests/config.pp", "define ntp::config($driftfile = '') {}");

fn hint(site: &str) -> Option<String> {
    let function = ("modules/ntp/functions/peers.pp", "function ntp::peers() { [] }");
    let alias = ("modules/ntp/types/stratum.pp", "type Ntp::Stratum = Integer");
    error(&[("manifests/site.pp", site), NTP, NTP_CONFIG, function, alias]).hint.clone()
}

fn place(location: &Option<Location>) -> String {
    let location = location.as_ref().unwrap();
    format!("{}:{}", location.file.rsplit('/').next().unwrap(), location.line)
}

#[test]
fn a_misspelt_name_gets_the_near_one() {
    let cases = [
        ("include npt", "ntp"),
        ("class { 'ntp': server => [] }", "servers"),
        ("ntp::confg { 'a': }", "ntp::config"),
        ("ntp::config { 'a': drift_file => 1 }", "driftfile"),
        ("file { '/a': contnet => '' }", "content"),
        ("flie { '/a': }", "file"),
        ("notice(sprintff('a'))", "sprintf"),
        ("notice(ntp::peer())", "ntp::peers"),
        ("notice(1 =~ Ntp::Stratun)", "Ntp::Stratum"),
        ("$colour = 1 notice($color)", "colour"),
    ];
    for (site, near) in cases {
        assert_eq!(hint(site), Some(format!("Did you mean '{near}'?")), "{site}");
    }
}

#[test]
fn a_name_unlike_any_gets_no_hint() {
    assert_eq!(hint("include postgresql"), None);
}

#[test]
fn an_error_names_its_column_and_the_way_there() {
    let error = error(&[
        ("manifests/site.pp", "node default {\n  include web\n}"),
        ("modules/web/manifests/init.pp", "class web {\n\n  web::site { 'shop': }\n}"),
        ("modules/web/manifests/site.pp", "define web::site {\n  $port = web::port()\n}"),
        ("modules/web/functions/port.pp", "function web::port() {\n  ['é', fail('no')]\n}"),
    ]);
    assert_eq!((place(&error.location), error.location.as_ref().unwrap().column), ("port.pp:2".into(), Some(9)));
    let way: Vec<_> = error.trace.iter().map(|frame| format!("{} {}", frame.what, place(&frame.location))).collect();
    assert_eq!(
        way,
        ["web::port() site.pp:2", "Web::Site[shop] init.pp:3", "Class[Web] site.pp:2", "Node[default] site.pp:1"]
    );
}

#[test]
fn a_setting_of_the_server_is_unsupported_and_not_guessed() {
    assert_eq!(error(&[("manifests/site.pp", "notice($settings::cadir)")]).kind, ErrorKind::Unsupported);
    assert_eq!(error(&[("manifests/site.pp", "notice($settings::nonesuch)")]).kind, ErrorKind::Failed);
}

#[test]
fn a_missing_main_manifest_is_an_error() {
    assert!(error(&[NTP]).message.contains("main manifest"));
}

#[test]
fn an_override_that_sets_an_attribute_twice_fails_once_it_meets_a_resource() {
    let collector = "Notify <||> { message => 1, * => { 'message' => 2 } }";
    let message = &error(&[("manifests/site.pp", &format!("notify {{ 'a': }} {collector}"))]).message;
    assert_eq!(message, "Duplicate parameter 'message' in an override of Notify[a]");
    assert!(crate::compile(&[("manifests/site.pp", collector)]).catalog.is_ok());
}
