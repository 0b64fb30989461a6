//! One Ruby process, and frames to and from it.

use crate::Settings;
use crate::marshal::{Given, Writer};
use crate::pipe::Pipe;
use bunraku_confine::Core;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

macro_rules! sources {
    ($($path:literal),* $(,)?) => { [$((concat!("<bunraku>/", $path), include_str!(concat!("../ruby/", $path)))),*] };
}

/// In the order in which they load.
const SOURCES: [(&str, &str); 36] = sources![
    "bridge/channel.rb",
    "bridge/given.rb",
    "bridge/observations.rb",
    "bridge/call.rb",
    "bridge/kept.rb",
    "bridge/lookup_cache.rb",
    "bridge/rehearsal.rb",
    "bridge/plain_objects.rb",
    "bridge/holders.rb",
    "bridge/source.rb",
    "bridge/loader.rb",
    "bridge/borrowing.rb",
    "bridge/patterns.rb",
    "bridge/survey.rb",
    "bridge/guarded.rb",
    "bridge/worker.rb",
    "puppet/core.rb",
    "puppet/util.rb",
    "bridge/opaque.rb",
    "puppet/values.rb",
    "puppet/pops.rb",
    "puppet/scope.rb",
    "puppet/functions.rb",
    "puppet/legacy.rb",
    "puppet/lookup.rb",
    "puppet/type.rb",
    "bridge/erb_source.rb",
    "bridge/texts.rb",
    "bridge/template.rb",
    "bridge/holes.rb",
    "bridge/stencil.rb",
    "bridge/outline.rb",
    "puppet/code_context.rb",
    "bridge/preloaded.rb",
    "bridge/inputs.rb",
    "bridge/core_inputs.rb",
];

/// The byte that it writes first tells that Ruby has taken its options.
const BOOT: &str = "STDOUT.syswrite('.'); \
                    Marshal.load(STDIN.binmode.sysread(4).unpack1('V').then { |size| ''.b.tap { |all| \
                    all << STDIN.sysread(size - all.size) while all.size < size } }).then { |sources, *settings| \
                    sources.each { |path, text| RubyVM::InstructionSequence.compile(text, path).eval }; \
                    Bunraku::Worker.new(*settings).await }";

/// Most of modules' code runs once, so only what runs often is compiled, and into little memory: Ruby 3.1 fills all
/// of it as it starts. An older Ruby refuses these.
const JIT_OPTIONS: [&str; 3] = ["--yjit", "--yjit-call-threshold=3000", "--yjit-exec-mem-size=8"];

const MEMORY_SETTINGS: [(&str, &str); 2] = [
    // Room for the usual libraries and data, so that the first node needs few collections.
    ("RUBY_GC_HEAP_INIT_SLOTS", "400000"),
    // Ruby frees objects by the thousand, and glibc by default keeps only seven of a size at hand. Huge pages that
    // are not given back spare it much waiting for memory, above all in a virtual machine.
    (
        "GLIBC_TUNABLES",
        "glibc.malloc.tcache_count=4096:glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x400000:\
         glibc.malloc.trim_threshold=0x4000000:glibc.malloc.mmap_threshold=0x2000000",
    ),
];

/// The number of the system call by which a worker gets huge pages back, which Ruby turns off as it starts.
const PRCTL: Option<usize> = cfg_select! {
    target_os = "linux" => Some(libc::SYS_prctl as usize),
    _ => None,
};

const BUNDLED: &str = "/opt/puppetlabs/puppet/bin/ruby";

pub fn find_ruby(chosen: Option<&Path>) -> Option<PathBuf> {
    let on_path = |name: &Path| {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    match chosen {
        Some(name) if name.components().count() == 1 => on_path(name),
        Some(path) => path.is_file().then(|| path.to_owned()),
        None => find_ruby(Some(Path::new(BUNDLED))).or_else(|| on_path(Path::new("ruby"))),
    }
}

/// The tag of a question that only the first call to need something asks, so that no recording may hold it.
pub const ASIDE: u32 = 1;
/// The tag of a call's last message.
pub const OUTCOME: u32 = 2;

pub struct Frame {
    pub tag: u32,
    pub header: Vec<u8>,
    pub body: Vec<u8>,
}

impl Frame {
    pub fn read(from: &mut impl Read) -> io::Result<Frame> {
        let mut sizes = [[0; 4]; 3];
        from.read_exact(sizes.as_flattened_mut())?;
        let [tag, header, body] = sizes.map(u32::from_le_bytes);
        let mut part = |size: u32| {
            let mut bytes = vec![0; size as usize];
            from.read_exact(&mut bytes).map(|()| bytes)
        };
        Ok(Frame { tag, header: part(header)?, body: part(body)? })
    }
}

pub struct Worker {
    process: Child,
    requests: Pipe,
    replies: BufReader<Pipe>,
    stderr: File,
}

impl Worker {
    /// The error says why there is no worker.
    pub fn start(settings: &Settings, root: &str) -> Result<Worker, String> {
        let program = settings.program().ok_or_else(|| match &settings.ruby {
            Some(chosen) => format!("there is no program {}", chosen.display()),
            None => "no `ruby` is installed, neither Puppet's own nor one on PATH".to_owned(),
        })?;
        let spawn = |options| {
            Worker::spawn(&program, options, settings)
                .map_err(|error| format!("{} did not start: {error}", program.display()))
        };
        let mut worker = spawn(&JIT_OPTIONS)?;
        let mut greeting = worker.replies.read_exact(&mut [0]);
        if greeting.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::UnexpectedEof) {
            worker = spawn(&[])?;
            greeting = worker.replies.read_exact(&mut [0]);
        }
        let mut given = Given::default();
        let mut boot = Writer::new(&mut given);
        boot.array(5).array(SOURCES.len());
        SOURCES.iter().for_each(|(path, text)| _ = boot.array(2).text(path).text(text));
        boot.text(root).text(&settings.puppet_version).count(Some(settings.memory_limit as usize)).count(PRCTL);
        let boot = boot.into_bytes();
        let boot = [&(boot.len() as u32).to_le_bytes(), &boot[..]].concat();
        let sent = greeting.and_then(|()| worker.requests.write_all(&boot));
        sent.map_err(|error| worker.cause(&error, settings))?;
        Ok(worker)
    }

    fn spawn(program: &Path, options: &[&str], settings: &Settings) -> io::Result<Worker> {
        let ((stdin, requests), (replies, stdout)) = (io::pipe()?, io::pipe()?);
        let (requests, replies) = (Pipe::new(requests, settings.time_limit)?, Pipe::new(replies, settings.time_limit)?);
        let stderr = settings.confinement.tempfile()?;
        let mut command = Command::new(program);
        command
            .args(options)
            .args(["--disable=gems,rubyopt", "-W0", "-e", BOOT])
            .envs(MEMORY_SETTINGS)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr.try_clone()?);
        let process = settings.confinement.spawn(&mut command, &[])?;
        Ok(Worker { process, requests, replies: BufReader::with_capacity(1 << 16, replies), stderr })
    }

    /// To hold while this thread has the worker.
    pub fn share_core(&self) -> Option<Core> {
        Core::share_with(&self.process)
    }

    pub fn send(&mut self, tag: u32, header: &[u8], body: &[u8]) -> io::Result<()> {
        let sizes = [tag, header.len() as u32, body.len() as u32].map(u32::to_le_bytes);
        self.requests.write_all(&[sizes.as_flattened(), header, body].concat())
    }

    pub fn receive(&mut self) -> io::Result<Frame> {
        Frame::read(&mut self.replies)
    }

    /// Ends the worker, and says what its failure to read or write came from.
    pub fn cause(&mut self, error: &io::Error, settings: &Settings) -> String {
        if error.kind() == io::ErrorKind::TimedOut {
            return settings.timed_out();
        }
        _ = self.process.kill();
        let status = self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut last = [0; 400];
        let start = self.stderr.metadata().map_or(0, |file| file.len().saturating_sub(last.len() as u64));
        let length = self.stderr.read_at(&mut last, start).unwrap_or(0);
        match String::from_utf8_lossy(&last[..length]).trim() {
            "" => format!("the worker ended ({status})"),
            words => format!("the worker ended ({status}): {words}"),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
