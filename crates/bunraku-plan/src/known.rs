//! What we know of widely used modules' types when no compile has supplied their schemas.

pub(crate) fn namevar(type_name: &str) -> &'static str {
    match type_name {
        "Concat_file" | "Archive" | "Vcsrepo" | "X509_cert" | "X509_request" | "Ssl_pkey" | "Datacat_collector" => {
            "path"
        }
        _ => "name",
    }
}

/// Types whose name is only a label, which reaches neither the host nor the provider's decisions.
pub(crate) fn name_is_label(type_name: &str) -> bool {
    matches!(type_name, "File_line" | "Ini_setting" | "Ini_subsetting" | "Augeas" | "Puppet_auth")
}

/// Types without a `refresh` method.
pub(crate) fn ignores_refresh(type_name: &str) -> bool {
    matches!(
        type_name,
        "Concat_file"
            | "Concat_fragment"
            | "File_line"
            | "Augeas"
            | "Cron"
            | "Host"
            | "Mailalias"
            | "Sshkey"
            | "Ssh_authorized_key"
            | "Yumrepo"
            | "Selboolean"
            | "Apt_key"
            | "Archive"
            | "Vcsrepo"
            | "Alternatives"
            | "Firewall"
            | "Firewallchain"
            | "Puppet_auth"
            | "Openldap_global_conf"
    ) || type_name.starts_with("Mysql_")
        || type_name.starts_with("Rabbitmq_")
        || openstack_project(type_name).is_some()
}

/// The project of an OpenStack module's type that sets one value in an INI file, such as `Nova_config`.
pub(crate) fn openstack_project(type_name: &str) -> Option<&str> {
    let (project, rest) = type_name.split_once('_')?;
    let is_setting = rest.ends_with("config") || rest.starts_with("agent_") || rest.starts_with("plugin_");
    let is_openstack =
        matches!(project, "Nova" | "Neutron" | "Cinder" | "Glance" | "Keystone" | "Placement" | "Ironic");
    (is_setting && is_openstack).then_some(project)
}
