//! Results go to standard output, and all else to standard error. A reader that has left is no error.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal, Write};

pub fn print(result: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(result).and_then(|()| out.flush()).or_else(forgive_closed_pipe).context("cannot write the result")
}

pub fn has_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn forgive_closed_pipe(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Whole lines, in which text from the user's code cannot steer the terminal.
pub fn harmless(message: &str) -> String {
    let mut text = String::with_capacity(message.len() + 1);
    for letter in message.trim_end().chars().chain(['\n']) {
        match letter {
            '\n' | '\t' => text.push(letter),
            _ if letter.is_control() => text.extend(letter.escape_default()),
            _ => text.push(letter),
        }
    }
    text
}

pub fn tell(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(harmless(message).as_bytes());
}

pub fn warn(message: &str) {
    tell(&format!("warning: {message}"));
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Counts work of unknown length, if standard error is a terminal. It shows nothing before the first step.
pub fn counter(what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{pos} {prefix}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_prefix(what).with_finish(ProgressFinish::AndClear)
}

/// Maps the nodes on several threads, with a progress bar if standard error is a terminal.
pub fn map_with_progress<T: Sync, R: Send>(nodes: &[T], jobs: usize, task: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} nodes, {eta} left");
    let bar = ProgressBar::new(nodes.len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    bunraku_fleet::map_in_parallel(nodes, jobs, |node| {
        let result = task(node);
        bar.inc(1);
        result
    })
}
