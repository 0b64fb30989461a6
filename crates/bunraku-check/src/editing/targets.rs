//! Which file a resource edits.

use crate::Settings;
use bunraku_catalog::Resource;
use bunraku_plan::Plan;

/// `None` for a type that edits no file, and where the file is not known.
pub(crate) fn target(plan: &Plan, id: usize, settings: &Settings) -> Option<String> {
    let resource = plan.resource(id);
    let named = |parameter: &str, default: Option<String>| match resource.get(parameter) {
        Some(file) => file.strings().next().map(Into::into),
        None => default,
    };
    let target_or = |default: &str| named("target", Some(default.into()));
    if let Some(editor) = settings.file_editors.iter().find(|editor| editor.type_name == resource.type_name.as_str()) {
        let parameter = editor.parameter.as_deref().unwrap_or_default();
        let is_namevar = plan.schema(id).map_or("name", |schema| schema.namevar()) == parameter;
        return named(parameter, if is_namevar { Some(plan.name(id).into()) } else { editor.default.clone() });
    }
    match resource.type_name.as_str() {
        "File" | "Exec" | "Package" | "Service" | "User" | "Group" => None,
        "File_line" | "Ini_setting" | "Ini_subsetting" | "Hocon_setting" => named("path", None),
        "Augeas" => named("incl", None),
        "Shellvar" | "Postgresql_conf" => named("target", None),
        "Puppet_auth" => target_or(&format!("{}/auth.conf", settings.confdir)),
        "Ssh_authorized_key" => named("target", authorized_keys(plan, resource)),
        "Sysctl" if resource.flag("persist") == Some(false) => None,
        "Yumrepo" => target_or(&format!("/etc/yum.repos.d/{}.repo", plan.name(id))),
        other => target_or(&default_file(other)?),
    }
}

/// The file that a type edits unless it is given a `target`, where that is the same on every node.
pub(super) fn default_file(type_name: &str) -> Option<String> {
    let file = match type_name {
        "Host" => "/etc/hosts",
        "Mailalias" => "/etc/aliases",
        "Mount" => "/etc/fstab",
        "Sshkey" => "/etc/ssh/ssh_known_hosts",
        "Sshd_config" | "Sshd_config_match" | "Sshd_config_subsystem" => "/etc/ssh/sshd_config",
        "Sysctl" => "/etc/sysctl.conf",
        "Postfix_main" => "/etc/postfix/main.cf",
        "Postfix_master" => "/etc/postfix/master.cf",
        other => return openstack_file(other),
    };
    Some(file.into())
}

/// Debian's place for the table, and Red Hat's.
pub(super) fn crontabs(cron: &Resource) -> impl Iterator<Item = String> {
    let user = cron.text("target").or(cron.text("user")).unwrap_or("root");
    [format!("/var/spool/cron/crontabs/{user}"), format!("/var/spool/cron/{user}")].into_iter()
}

fn authorized_keys(plan: &Plan, key: &Resource) -> Option<String> {
    let user = key.text("user")?;
    let declared_home = plan.find("User", user).and_then(|user| plan.resource(user).text("home"));
    let usual_home = || if user == "root" { "/root".into() } else { format!("/home/{user}") };
    Some(format!("{}/.ssh/authorized_keys", declared_home.map_or_else(usual_home, Into::into)))
}

const OPENSTACK_PROJECTS: [&str; 18] = [
    "aodh",
    "barbican",
    "ceilometer",
    "cinder",
    "designate",
    "glance",
    "gnocchi",
    "heat",
    "ironic",
    "keystone",
    "magnum",
    "manila",
    "mistral",
    "neutron",
    "nova",
    "octavia",
    "placement",
    "swift",
];

/// OpenStack's modules have one type for each INI file, with the path fixed in its provider.
pub(super) fn openstack_file(type_name: &str) -> Option<String> {
    let (project, rest) = type_name.split_once('_')?;
    let project = OPENSTACK_PROJECTS.iter().find(|name| name.eq_ignore_ascii_case(project))?;
    let file = match (*project, rest) {
        ("glance", "api_config") => "glance-api.conf",
        ("glance", "cache_config") => "glance-cache.conf",
        ("glance", "image_import_config") => "glance-image-import.conf",
        ("glance", "api_paste_ini") => "glance-api-paste.ini",
        ("neutron", "plugin_ml2") => "plugins/ml2/ml2_conf.ini",
        ("neutron", "agent_ovs") => "plugins/ml2/openvswitch_agent.ini",
        ("neutron", "agent_linuxbridge") => "plugins/ml2/linuxbridge_agent.ini",
        ("neutron", "dhcp_agent_config") => "dhcp_agent.ini",
        ("neutron", "l3_agent_config") => "l3_agent.ini",
        ("neutron", "metadata_agent_config") => "metadata_agent.ini",
        ("neutron", "metering_agent_config") => "metering_agent.ini",
        ("swift", "proxy_config") => "proxy-server.conf",
        ("swift", "account_config") => "account-server.conf",
        ("swift", "container_config") => "container-server.conf",
        ("swift", "object_config") => "object-server.conf",
        (_, "api_paste_ini") => "api-paste.ini",
        (_, "rootwrap_config") => "rootwrap.conf",
        (_, "config") => &format!("{project}.conf"),
        _ => return None,
    };
    Some(format!("/etc/{project}/{file}"))
}
