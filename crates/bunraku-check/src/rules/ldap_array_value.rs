//! An array given to `openldap_global_conf`, which reads only its first item.

use super::Rule;
use crate::context::Context;
use crate::ldap::{GlobalConf, global_confs};
use crate::{Finding, Severity};

pub(super) static RULE: Rule = Rule { name: "ldap-array-value", page: include_str!("ldap_array_value.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |conf: GlobalConf| {
        let count = conf.resource.get("value")?.flattened().count();
        let fix = match conf.is_hash {
            true => "Declare one resource for each attribute.".into(),
            false => format!("Put the array in a hash under the attribute's name:{}", conf.one_resource_per_key()),
        };
        (count > 1).then(|| {
            RULE.finding(Severity::WrongResult, format!("{} has {count} values, and only the first counts", conf.resource))
                .at(context.place_of(conf.id, "value"))
                .symptom("Only the first value is stored, with no message. If the others are in the directory, they are deleted.")
                .fix(fix)
        })
    };
    global_confs(context.plan).into_iter().filter_map(finding).collect()
}
