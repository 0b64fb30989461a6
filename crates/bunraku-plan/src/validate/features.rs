//! Values that need a feature of the provider. Only a built-in provider that the catalog names is judged.

use super::values::Rule;
use super::{Complaint, shown};
use bunraku_catalog::{Data, Resource, TypeSchema};

// Only Puppet 8's `pacman` can purge.
const PURGING: &str = "apt aptitude aptrpm dnf dnfmodule dpkg fink freebsd openbsd pacman portage ports tdnf urpmi yum";
const WITH_VIRTUAL_PACKAGES: &str = "apt dnf dpkg pacman portage rpm tdnf yum zypper xbps";
const WITHOUT_UPGRADES: &str = "appdmg apple hpux pkgdmg windows";
const WITHOUT_VERSIONS: &str = "appdmg apple blastwave dpkg freebsd hpux opkg pacman pkgdmg pkgutil ports portupgrade
    sun sunfreeware up2date xbps";
/// These ignore `enable`, whatever its value.
const WITHOUT_ENABLING: &str = "base init service";

pub(super) fn complaints(resource: &Resource) -> impl Iterator<Item = Complaint> {
    [unsupported_value(resource), invalid_allow_virtual(resource)].into_iter().flatten()
}

fn builtin_provider(resource: &Resource) -> Option<&'static str> {
    let name = resource.get("provider")?.flattened().next()?.as_str()?;
    TypeSchema::builtin_providers(&resource.type_name).find(|own| *own == name)
}

fn is_among(provider: &str, providers: &str) -> bool {
    providers.split_whitespace().any(|listed| listed == provider)
}

fn unsupported_value(resource: &Resource) -> Option<Complaint> {
    let attribute = match resource.type_name.as_str() {
        "Package" | "User" => "ensure",
        "Service" => "enable",
        _ => return None,
    };
    let provider = builtin_provider(resource)?;
    let complaint = |value: &Data| {
        let feature = missing_feature(&resource.type_name, provider, &value.scalar_text()?)?;
        let value = shown(resource, attribute, value);
        Some((attribute, format!("`{attribute}` is {value}, but the provider {provider} lacks the feature {feature}")))
    };
    resource.get(attribute)?.flattened().find_map(complaint)
}

fn missing_feature(type_name: &str, provider: &str, value: &str) -> Option<&'static str> {
    let (feature, is_there) = match (type_name, value) {
        ("Package", "" | "present" | "installed" | "absent") => return None,
        ("Package", "purged") => ("purgeable", is_among(provider, PURGING)),
        ("Package", "disabled") => ("disableable", provider == "dnfmodule"),
        ("Package", "latest") => ("upgradeable", !is_among(provider, WITHOUT_UPGRADES)),
        ("Package", _) => ("versionable", !is_among(provider, WITHOUT_VERSIONS)),
        ("Service", _) if is_among(provider, WITHOUT_ENABLING) => return None,
        ("Service", "manual") => ("manual_startable", provider == "windows"),
        ("Service", "delayed") => ("delayed_startable", provider == "windows"),
        ("Service", "mask") => ("maskable", provider == "systemd"),
        ("User", "role") => ("manages_solaris_rbac", provider == "user_role_add"),
        _ => return None,
    };
    (!is_there).then_some(feature)
}

/// A provider without virtual packages ignores the attribute. The default providers of Linux have them.
fn invalid_allow_virtual(resource: &Resource) -> Option<Complaint> {
    let attribute = "allow_virtual";
    let value = resource.get(attribute).filter(|value| resource.type_name == "Package" && !value.is_deferred())?;
    let is_read = resource.get("provider").is_none()
        || builtin_provider(resource).is_some_and(|provider| is_among(provider, WITH_VIRTUAL_PACKAGES));
    let expected = Rule::Boolean.expected(value).filter(|_| is_read)?;
    Some((attribute, format!("`{attribute}` is {}, but must be {expected}", shown(resource, attribute, value))))
}
