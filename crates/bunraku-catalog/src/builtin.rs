//! The types that ship with Puppet. Versions 7.23 and 8.10 agree on their schemas.

use crate::{TitleRule, TypeSchema};
use ecow::EcoString;
use std::sync::{Arc, LazyLock};

impl TypeSchema {
    /// The built-in type of that name, in any case.
    pub fn builtin(name: &str) -> Option<&'static Arc<TypeSchema>> {
        BUILTIN.iter().find(|schema| schema.name.eq_ignore_ascii_case(name))
    }

    pub fn builtins() -> &'static [Arc<TypeSchema>] {
        BUILTIN.as_slice()
    }

    /// The providers that ship with Puppet for the type of that name, in any case. Only Puppet 8 has `xbps`.
    pub fn builtin_providers(name: &str) -> impl Iterator<Item = &'static str> {
        let of_type = PROVIDERS.iter().find(|(type_name, _)| type_name.eq_ignore_ascii_case(name));
        of_type.into_iter().flat_map(|(_, names)| names.split_whitespace())
    }
}

const PROVIDERS: [(&str, &str); 6] = [
    ("exec", "posix shell windows"),
    ("file", "posix windows"),
    ("group", "aix directoryservice groupadd ldap pw windows_adsi"),
    (
        "package",
        "aix appdmg apple apt aptitude aptrpm blastwave dnf dnfmodule dpkg fink freebsd gem hpux macports nim openbsd
         opkg pacman pip pip2 pip3 pkg pkgdmg pkgin pkgng pkgutil portage ports portupgrade puppet_gem puppetserver_gem
         rpm rug sun sunfreeware tdnf up2date urpmi windows xbps yum zypper",
    ),
    (
        "service",
        "base bsd daemontools debian freebsd gentoo init launchd openbsd openrc openwrt rcng redhat runit service smf
         src systemd upstart windows",
    ),
    ("user", "aix directoryservice hpuxuseradd ldap openbsd pw user_role_add useradd windows_adsi"),
];

fn schema(name: &str, namevars: &str, others: &str) -> TypeSchema {
    let words = |text: &str| text.split_whitespace().map(EcoString::from).collect::<Vec<_>>();
    let attributes = [words(namevars), words(others)].concat();
    TypeSchema {
        name: name.into(),
        namevars: words(namevars),
        title: if name == "file" { TitleRule::Path } else { TitleRule::Whole },
        isomorphic: !matches!(name, "exec" | "tidy"),
        has_providers: attributes.iter().any(|attribute| attribute == "provider"),
        refreshable: Some(matches!(name, "exec" | "package" | "service" | "whit" | "component")),
        automatic_relationships: words(match name {
            "file" => "file user group",
            "exec" => "file user",
            "package" => "file",
            "user" => "group user",
            _ => "",
        }),
        attributes,
    }
}

static BUILTIN: LazyLock<[Arc<TypeSchema>; 14]> = LazyLock::new(|| {
    [
        schema(
            "file",
            "path",
            "ensure content checksum_value target owner group mode type seluser selrole seltype selrange ctime mtime
             backup recurse recurselimit max_files replace force ignore links purge sourceselect show_diff
             staging_location validate_cmd validate_replacement checksum source source_permissions
             selinux_ignore_defaults provider",
        ),
        schema(
            "exec",
            "command",
            "returns path user group cwd logoutput refresh environment umask timeout tries try_sleep refreshonly
             creates unless onlyif provider",
        ),
        schema(
            "package",
            "name provider command",
            "ensure package_settings flavor mark source instance status adminfile responsefile configfiles category
             platform root vendor description allowcdrom enable_only install_only install_options uninstall_options
             allow_virtual reinstall_on_refresh",
        ),
        schema(
            "service",
            "name",
            "ensure enable logonaccount flags logonpassword binary hasstatus path pattern restart start status stop
             control hasrestart manifest timeout provider",
        ),
        schema(
            "user",
            "name",
            "ensure home uid gid comment shell password password_min_age password_max_age password_warn_days groups
             expiry roles auths profiles keys project attributes salt iterations loginclass membership system
             allowdupe managehome role_membership auth_membership profile_membership key_membership ia_load_module
             attribute_membership forcelocal purge_ssh_keys provider",
        ),
        schema(
            "group",
            "name",
            "ensure gid members attributes auth_membership allowdupe ia_load_module attribute_membership system
             forcelocal provider",
        ),
        schema("notify", "name", "message withpath"),
        schema("schedule", "name", "range periodmatch period repeat weekday"),
        schema("stage", "name", ""),
        schema("tidy", "path", "recurse max_files matches backup age size type rmdirs"),
        schema("filebucket", "name", "server port path"),
        schema("resources", "name", "purge unless_system_user unless_uid"),
        schema("whit", "name", ""),
        schema("component", "name", ""),
    ]
    .map(Arc::new)
});
