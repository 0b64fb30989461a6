use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

pub const HIERA: &str = "version: 5
hierarchy:
  - { name: Node, path: 'nodes/%{trusted.certname}.yaml' }
  - { name: Common, path: common.yaml }
";

/// A scratch folder with a control repository in `repo`, and a home, a cache and a temporary folder of its own.
pub struct Site {
    _folder: TempDir,
    top: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    pub fn empty() -> Site {
        let folder = TempDir::new().unwrap();
        let site = Site { top: folder.path().canonicalize().unwrap(), _folder: folder };
        for name in ["repo", "home", "tmp"] {
            fs::create_dir(site.top.join(name)).unwrap();
        }
        site
    }

    /// Two nodes, `web` and `db`, each with the class of its name.
    pub fn new() -> Site {
        let site = Site::empty();
        site.write("manifests/site.pp", "include $facts['role']\n")
            .write("hiera.yaml", HIERA)
            .write("data/common.yaml", "web::port: 80\ndb::port: 5432\n")
            .write("facts/web.json", r#"{"role": "web", "os": {"family": "Debian"}}"#)
            .write("facts/db.yaml", "role: db\nos: { family: RedHat }\n");
        for role in ["web", "db"] {
            site.class(role, &format!("file {{ '/etc/{role}.conf': content => \"port ${{port}}\\n\" }}"));
        }
        site
    }

    /// Replaces the body of `web` or `db`. It starts on line 2.
    pub fn class(&self, name: &str, body: &str) -> &Site {
        self.write(&format!("modules/{name}/manifests/init.pp"), format!("class {name} ($port) {{\n  {body}\n}}\n"))
    }

    /// A path is relative to the repository.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.top.join("repo").join(path), |outside| self.top.join(outside))
    }

    pub fn top(&self) -> &str {
        self.top.to_str().unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Site {
        fs::write(self.vacate(path), content).unwrap();
        self
    }

    /// An executable shell script.
    pub fn script(&self, path: &str, body: &str) -> &Site {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Site {
        std::os::unix::fs::symlink(target, self.vacate(path)).unwrap();
        self
    }

    pub fn remove(&self, path: &str) -> &Site {
        self.vacate(path);
        self
    }

    fn vacate(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&path).unwrap(),
            Ok(_) => fs::remove_file(&path).unwrap(),
            Err(_) => {}
        }
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn copy(&self, from: impl AsRef<Path>, to: &str) -> &Site {
        let source = self.path("").join(from).join(".");
        assert!(
            Command::new("cp")
                .args(["-RP", "--no-preserve=mode"])
                .arg(source)
                .arg(self.path(to))
                .status()
                .unwrap()
                .success()
        );
        self
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let identity =
            ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"];
        let ran = Ran::from(self.program("git").args(identity).args(arguments).output().unwrap());
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    pub fn commit(&self) -> &Site {
        if !self.path(".git").exists() {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
        self
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("HOME", self.path("../home")).env("TMPDIR", self.path("../tmp"));
        command.env("XDG_CACHE_HOME", self.path("../cache")).env_remove("XDG_CONFIG_HOME");
        command
    }

    /// The program, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_bunraku"));
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// A parameter of the resource with this title, in the catalog that `compile` prints.
    pub fn compiled(&self, arguments: &str, title: &str, parameter: &str) -> Value {
        let catalog = self.run(&format!("compile {arguments}")).exits(0).json();
        let resource = catalog["resources"].as_array().unwrap().iter().find(|resource| resource["title"] == title);
        resource.unwrap_or_else(|| panic!("no {title} in {catalog}"))["parameters"][parameter].clone()
    }

    pub fn report(&self, arguments: &str) -> Value {
        self.run(&format!("diff --format json {arguments}")).json()
    }

    /// Each node's name and state, and a `*` for one that was proved untouched: `db:noop* web:core_diff`.
    pub fn states(&self, arguments: &str) -> String {
        states(&self.report(arguments))
    }
}

pub fn states(report: &Value) -> String {
    let describe = |node: &Value| {
        let mark = if node["engine"] == "untouched" { "*" } else { "" };
        format!("{}:{}{mark}", node["host"].as_str().unwrap(), node["state"].as_str().unwrap())
    };
    report["nodes"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(" ")
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn tells(self, text: &str) -> Ran {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "`{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Everything below a folder, links unfollowed, in order.
pub fn paths_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        paths.push(entry.path());
        if entry.file_type().unwrap().is_dir() {
            paths.extend(paths_under(&entry.path()));
        }
    }
    paths.sort();
    paths
}

/// Each file below a folder, by its relative path.
pub fn snapshot(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = paths_under(folder).into_iter().filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(folder).unwrap().to_owned(), fs::read(path).unwrap())).collect()
}

pub fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// The folder of larger corpora, which is no part of the project and may be missing.
pub fn corpora() -> Option<PathBuf> {
    let folder = std::env::var_os("BUNRAKU_CORPORA").map_or_else(|| project().join("../shared"), PathBuf::from);
    folder.canonicalize().inspect_err(|_| eprintln!("there are no corpora at {}", folder.display())).ok()
}
