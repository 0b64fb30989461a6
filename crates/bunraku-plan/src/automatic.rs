//! The relationships that types add by themselves: those of the built-in types, and of widely used modules.

use crate::{Plan, known, path};
use bunraku_catalog::{Data, Resource, TypeSchema};
use rustc_hash::FxHashMap;

pub(crate) struct Relation {
    pub earlier: usize,
    pub later: usize,
    pub cause: &'static str,
    pub refreshes: bool,
}

/// In the order in which the agent tries them.
pub(crate) fn relations(plan: &Plan) -> Vec<Relation> {
    let mut finder = Finder::new(plan);
    // The agent orders these two before it looks at any type's own relationships.
    for (id, _) in plan.managed() {
        if let Some(file) = plan.assembly(id).and_then(|assembly| assembly.declared_file) {
            finder.found.push(Relation { earlier: id, later: file, cause: "file of the same path", refreshes: false });
        }
    }
    for (id, resource) in plan.managed() {
        finder.visit(id, resource);
    }
    finder.found
}

/// Whether `relations` has all that the resource's type adds.
pub(crate) fn are_known(plan: &Plan, id: usize) -> bool {
    let mut finder = Finder {
        plan,
        id,
        groups_by_gid: FxHashMap::default(),
        files_by_mount: FxHashMap::default(),
        found: Vec::new(),
    };
    plan.schema(id).is_some_and(|schema| schema.automatic_relationships.is_empty())
        || finder.visit(id, plan.resource(id))
}

struct Finder<'p, 'a> {
    plan: &'p Plan<'a>,
    /// The resource being visited.
    id: usize,
    groups_by_gid: FxHashMap<i64, usize>,
    files_by_mount: FxHashMap<usize, Vec<usize>>,
    found: Vec<Relation>,
}

impl<'p, 'a> Finder<'p, 'a> {
    fn new(plan: &'p Plan<'a>) -> Self {
        let mut groups_by_gid = FxHashMap::default();
        let mut files_by_mount = FxHashMap::<usize, Vec<usize>>::default();
        let has_mounts = plan.schemas.contains_key("Mount");
        for (id, resource) in plan.managed() {
            if resource.type_name == "Group"
                && let Some(gid) = resource.get("gid").and_then(number)
            {
                groups_by_gid.entry(gid).or_insert(id);
            }
            if has_mounts && let Some(file) = plan.path(id) {
                for mount in path::ancestors(&file)
                    .filter(|folder| *folder != "/")
                    .filter_map(|folder| plan.find("Mount", folder))
                {
                    files_by_mount.entry(mount).or_default().push(id);
                }
            }
        }
        Finder { plan, id: 0, groups_by_gid, files_by_mount, found: Vec::new() }
    }

    fn after_resource(&mut self, earlier: Option<usize>, cause: &'static str) {
        self.found.extend(earlier.map(|earlier| Relation { earlier, later: self.id, cause, refreshes: false }));
    }

    fn after(&mut self, type_name: &str, titles: impl IntoIterator<Item = impl AsRef<str>>, cause: &'static str) {
        // Another version of a module may lack the relationship, and one too many could invent a cycle.
        let declares = |schema: &TypeSchema| {
            schema.automatic_relationships.iter().any(|name| name.eq_ignore_ascii_case(type_name))
        };
        if self.plan.assembly(self.id).is_none() && !self.plan.schema(self.id).is_none_or(declares) {
            return;
        }
        for title in titles {
            self.after_resource(self.plan.find(type_name, title.as_ref()), cause);
        }
    }

    fn before(&mut self, later: Option<usize>, cause: &'static str, refreshes: bool) {
        self.found.extend(later.map(|later| Relation { earlier: self.id, later, cause, refreshes }));
    }

    /// Returns whether the type is known in full.
    fn visit(&mut self, id: usize, resource: &'a Resource) -> bool {
        self.id = id;
        match resource.type_name.as_str() {
            "File" => self.file(resource),
            "Concat_file" if self.plan.assembly(id).is_some_and(|assembly| assembly.declared_file.is_some()) => {}
            "Concat_file" => self.file(resource),
            "Exec" => self.exec(resource),
            "Package" => {
                let local_source = resource.text("source").filter(|source| path::is_absolute(source));
                let files = [resource.text("responsefile"), resource.text("adminfile"), local_source];
                self.after("File", files.into_iter().flatten(), "installation file");
            }
            "User" => self.user(resource),
            _ => return self.module_type(resource),
        }
        true
    }

    fn file(&mut self, resource: &Resource) {
        let own_path = self.plan.path(self.id).unwrap_or_default();
        let folder = path::ancestors(&own_path).find_map(|folder| self.plan.find("File", folder));
        self.after_resource(folder, "parent folder");
        self.after("File", crate::state::link_target(resource), "link target");
        self.after("User", account_name(resource, "owner"), "owner");
        self.after("Group", account_name(resource, "group"), "group");
    }

    fn exec(&mut self, resource: &Resource) {
        self.after("File", resource.text("cwd"), "working folder");
        let command = resource.get("command").map_or(Some(resource.title.as_str()), |command| command.strings().next());
        let command = command.unwrap_or_default();
        self.after("File", programs(command), "program");
        let quoted = command.split('\n').filter_map(|line| Some(line.strip_prefix('"')?.split_once('"')?.0));
        self.after("File", quoted, "program");
        for guards in ["onlyif", "unless"].into_iter().filter_map(|guard| resource.get(guard)) {
            for guard in guards.as_array().unwrap_or(std::slice::from_ref(guards)) {
                self.after("File", programs(guard.strings().next().unwrap_or_default()), "guard's program");
            }
        }
        self.after("User", account_name(resource, "user"), "user");
    }

    fn user(&mut self, resource: &Resource) {
        for group in resource.get("gid").into_iter().flat_map(Data::flattened) {
            match number(group) {
                Some(gid) => self.after_resource(self.groups_by_gid.get(&gid).copied(), "primary group"),
                None => self.after("Group", group.as_str(), "primary group"),
            }
        }
        self.after("Group", resource.get("groups").into_iter().flat_map(Data::strings), "group");
        self.after("User", resource.get("roles").into_iter().flat_map(Data::strings), "role");
    }

    fn module_type(&mut self, resource: &Resource) -> bool {
        let name = self.plan.name(self.id);
        let text = |parameter| resource.text(parameter);
        match resource.type_name.as_str() {
            "Augeas" | "Host" | "Mailalias" | "Sshkey" | "Yumrepo" | "Selboolean" | "Openldap_global_conf" => {}
            "File_line" => self.after("File", text("path"), "edited file"),
            "Puppet_auth" => self.after("File", text("target"), "edited file"),
            "Ini_setting" => self.after("File", text("path").and_then(path::parent), "parent folder"),
            "Cron" => self.after("User", [text("user").unwrap_or("root")], "user"),
            "Ssh_authorized_key" => self.after("User", text("user"), "user"),
            "Apt_key" => self.after("File", text("source"), "key file"),
            "Alternatives" => self.after("Alternative_entry", text("path"), "alternative"),
            "Vcsrepo" => self.after("Package", ["git", "git-core"], "program"),
            // It asks for a class, as the MySQL types do too, and the agent ignores that.
            "Postgresql_psql" => {}
            "Mount" => self.mount(name),
            "Firewall" => self.firewall(resource),
            "Firewallchain" => self.after("Package", IPTABLES_PACKAGES, "program"),
            "Archive" => {
                self.after("File", [path::parent(name), text("extract_path")].into_iter().flatten(), "folder");
                self.after("File", ["/root/.aws/config", "/root/.aws/credentials"], "credentials");
                self.after("Exec", ["install_aws_cli"], "program");
            }
            "X509_cert" => {
                self.after("File", text("private_key"), "private key");
                self.after("Ssl_pkey", text("private_key"), "private key");
            }
            "X509_request" => self.after("File", text("private_key"), "private key"),
            "Libvirtd_config" => self.after("Anchor", ["nova::install::end"], "installation"),
            "Vs_bridge" | "Vs_port" | "Vs_config" => {
                self.after("Vs_bridge", text("bridge"), "bridge");
                self.after("Service", ["openvswitch"], "server");
                if resource.flag("restart") == Some(true) {
                    self.before(self.plan.find("Service", "restart openvswitch"), "server", true);
                }
            }
            "Mysql_datadir" => self.after("Package", ["mysql-server"], "server"),
            mysql @ ("Mysql_database" | "Mysql_user" | "Mysql_grant" | "Mysql_plugin") => {
                self.after("File", ["/root/.my.cnf"], "credentials");
                self.after("Mysql_user", text("user").filter(|_| mysql == "Mysql_grant"), "user");
            }
            "Rabbitmq_user" | "Rabbitmq_vhost" => self.after("Service", ["rabbitmq-server"], "server"),
            rabbit @ ("Rabbitmq_policy" | "Rabbitmq_parameter" | "Rabbitmq_user_permissions") => {
                let (user, vhost) = name.split_once('@').unzip();
                self.after("Service", ["rabbitmq-server"], "server");
                self.after("Rabbitmq_vhost", vhost, "virtual host");
                self.after("Rabbitmq_user", user.filter(|_| rabbit == "Rabbitmq_user_permissions"), "user");
            }
            "Rabbitmq_exchange" | "Rabbitmq_queue" => {
                let vhost = name.split('@').nth(1);
                let user = text("user").unwrap_or("guest");
                self.after("Rabbitmq_vhost", vhost, "virtual host");
                self.after("Rabbitmq_user", [user], "user");
                self.after("Rabbitmq_user_permissions", vhost.map(|vhost| format!("{user}@{vhost}")), "permissions");
            }
            "Keystone_domain_config" => {
                self.after("Anchor", ["keystone::install::end"], "installation");
                self.after("Keystone_config", ["identity/domain_config_dir"], "folder's setting");
                self.before(self.plan.find("Service", "keystone"), "server", true);
                return false;
            }
            "Keystone_puppet_config" => self.after("File", ["/etc/keystone/puppet.conf"], "edited file"),
            "Keystone_uwsgi_config" => self.after("File", ["/etc/keystone/keystone-uwsgi.ini"], "edited file"),
            other => {
                let Some(project) = known::openstack_project(other) else { return false };
                self.after("Anchor", [format!("{}::install::end", project.to_ascii_lowercase())], "installation");
            }
        }
        true
    }

    fn mount(&mut self, mount_point: &str) {
        self.after("Mount", path::ancestors(mount_point), "outer mount");
        for file in self.files_by_mount.remove(&self.id).unwrap_or_default() {
            self.before(Some(file), "file on the mount", false);
        }
    }

    fn firewall(&mut self, resource: &Resource) {
        let protocol = if resource.text("provider") == Some("ip6tables") { "IPv6" } else { "IPv4" };
        let table = resource.text("table").unwrap_or("filter");
        let chains = [Some(resource.text("chain").unwrap_or("INPUT")), resource.text("jump")].into_iter().flatten();
        let chains = chains.filter(|chain| table != "filter" || !matches!(*chain, "INPUT" | "OUTPUT" | "FORWARD"));
        self.after("Firewallchain", chains.map(|chain| format!("{chain}:{table}:{protocol}")), "chain");
        self.after("Package", IPTABLES_PACKAGES, "program");
        let services = ["firewalld", "iptables", "ip6tables", "iptables-persistent", "netfilter-persistent"];
        self.after("Service", services, "service");
        for saved in ["/etc/sysconfig/iptables", "/etc/sysconfig/ip6tables"] {
            self.before(self.plan.find("File", saved), "saved rules", false);
        }
    }
}

const IPTABLES_PACKAGES: [&str; 3] = ["iptables", "iptables-persistent", "iptables-services"];

/// The first word of each line that starts with an absolute path.
fn programs(command: &str) -> impl Iterator<Item = &str> {
    let lines = command.split('\n').filter(|line| line.starts_with('/'));
    lines.filter_map(|line| line.split_ascii_whitespace().next()).filter(|program| *program != "/")
}

/// A user or group given by name rather than by number.
fn account_name<'r>(resource: &'r Resource, parameter: &str) -> Option<&'r str> {
    resource.get(parameter)?.flattened().next().filter(|account| number(account).is_none())?.as_str()
}

fn number(value: &Data) -> Option<i64> {
    value.as_int().or_else(|| value.as_str()?.parse().ok())
}
