//! `bunraku completions`, `bunraku man`, and the examples in `--help`.

use crate::terminal;
use anyhow::{Context, Result};
use clap::Command;
use clap_mangen::Man as Page;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

/// Each command line, and what it is for. The overview shows the first of each of the first four commands.
const EXAMPLES: [(&str, &str); 21] = [
    ("diff", "What the working tree changes, on every node"),
    ("diff main feature --offline --out report", "Review a branch without network, and write web pages"),
    ("diff HEAD~1 HEAD --nodes 'web*' --format markdown", "The last commit, as a pull request's comment"),
    ("diff old.json new.json", "Compare two catalogs"),
    ("compile web1.example.org", "Print one node's catalog"),
    ("compile --out catalogs", "Write every node's catalog"),
    ("check", "Find what would fail or never settle"),
    ("check --catalog web1.json", "The same, in a catalog that Puppet compiled"),
    ("lookup ntp::servers --node web1.example.org --explain", "Show where a Hiera value comes from"),
    ("verify --nodes 'web*'", "Compare some catalogs with Puppet's"),
    ("merge shard1 shard2 --out report", "Join the reports of two shards"),
    ("facts pull --puppetdb https://puppetdb.example.org:8081", "Save every node's facts in facts/"),
    ("apply site.pp --noop", "Show what a manifest would change on this host"),
    ("apply -e \"file { '/tmp/hello': content => 'hi' }\"", "Apply one resource"),
    ("resource file /etc/hosts", "Print a file's state as a manifest"),
    ("resource service ssh ensure=running", "Start a service"),
    ("completions bash > ~/.local/share/bash-completion/completions/bunraku", "Complete options in bash"),
    ("completions zsh > ~/.zfunc/_bunraku", "In zsh, with ~/.zfunc on $fpath"),
    ("completions fish > ~/.config/fish/completions/bunraku.fish", "In fish"),
    ("man | man -l -", "Read the manual page"),
    ("man --out ~/.local/share/man/man1", "Install a page for each command"),
];

#[derive(clap::Args)]
pub struct Completions {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Write bunraku.1, bunraku-diff.1 and the others into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Completions {
    pub fn run(self, mut definition: Command) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition, "bunraku", &mut script);
        terminal::print(&script).map(|()| ExitCode::SUCCESS)
    }
}

impl Man {
    pub fn run(self, definition: Command) -> Result<ExitCode> {
        let mut definition = definition.disable_help_subcommand(true);
        definition.build();
        let Some(folder) = self.out else {
            return terminal::print(page(&definition)?.as_bytes()).map(|()| ExitCode::SUCCESS);
        };
        for command in definition.get_subcommands().chain([&definition]) {
            let (name, page) = (Page::new(command.clone()).get_filename(), page(command)?);
            let written = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), page));
            written.with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn page(command: &Command) -> Result<String> {
    let mut page = Vec::new();
    Page::new(command.clone()).render(&mut page)?;
    Ok(String::from_utf8(page)?.replace(".SH EXTRA\nExamples:\n", ".SH EXAMPLES\n"))
}

pub fn with_examples(definition: Command) -> Command {
    let overview = EXAMPLES.chunk_by(|one, next| command_of(one) == command_of(next)).filter_map(<[_]>::first);
    definition.after_help(section(overview.take(4))).mut_subcommands(|command| {
        let own = section(EXAMPLES.iter().filter(|example| command_of(example) == command.get_name()));
        command.after_help(own)
    })
}

fn command_of<'a>((line, _): &(&'a str, &str)) -> &'a str {
    line.split(' ').next().unwrap_or_default()
}

fn section<'a>(examples: impl Iterator<Item = &'a (&'a str, &'a str)>) -> String {
    examples.fold("Examples:".to_owned(), |text, (line, purpose)| text + &format!("\n  # {purpose}\n  bunraku {line}"))
}
