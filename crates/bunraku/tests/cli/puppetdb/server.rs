//! One PuppetDB for all tests, since it takes a minute to start. They only read it.

use crate::support::{Ran, Site};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

pub static SERVER: LazyLock<Server> = LazyLock::new(Server::start);

pub struct Server {
    /// Holds `ca.pem`, `client.pem` and `client.key`.
    pub folder: PathBuf,
    pub http: String,
    pub https: String,
    /// It stops the server when this process ends, and with it the pipe.
    _supervisor: Child,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/puppetdb").join(name)
}

/// A copy of the code that the server was filled with.
pub fn fleet() -> Site {
    let site = Site::empty();
    site.copy(fixture("fleet"), "").write("bunraku.toml", "puppet-version = '7'\n");
    site
}

impl Server {
    fn start() -> Server {
        let folder = tempfile::Builder::new().prefix("puppetdb-").tempdir().unwrap().keep();
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port().to_string());
        let mut script = Command::new("bash");
        let supervisor =
            script.arg(fixture("server.sh")).arg(&folder).args(&ports).stdin(Stdio::piped()).spawn().unwrap();
        let [_, http, https] = ports;
        let is_up = (0..1200).any(|_| {
            std::thread::sleep(Duration::from_millis(500));
            assert!(folder.exists(), "server.sh has failed");
            status(&http).is_ok_and(|status| status.contains("\r\n\r\nrunning"))
        });
        assert!(is_up, "{}", std::fs::read_to_string(folder.join("log")).unwrap());

        let mut puppet = Command::new("ruby");
        puppet.arg("--encoding=UTF-8").args([fixture("puppet_server.rb"), fixture("fleet"), folder.clone()]);
        Ran::from(puppet.arg(&https).arg(folder.join("puppet")).output().unwrap()).exits(0);
        let (http, https) = (format!("http://127.0.0.1:{http}"), format!("https://localhost:{https}"));
        Server { folder, http, https, _supervisor: supervisor }
    }

    /// `NODE.json` or `NODE.error`, as Puppet left it.
    pub fn puppets(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.join("puppet").join(file)).unwrap()
    }

    /// Where Puppet had the code, with a final slash.
    pub fn code_folder(&self) -> String {
        format!("{}/puppet/environments/production/", self.folder.display())
    }

    pub fn option(&self) -> String {
        format!("--puppetdb {}", self.http)
    }
}

fn status(port: &str) -> std::io::Result<String> {
    let mut stream = TcpStream::connect(format!("127.0.0.1:{port}"))?;
    stream.write_all(b"GET /status/v1/simple HTTP/1.0\r\n\r\n")?;
    let mut response = String::new();
    stream.read_to_string(&mut response).map(|_| response)
}
