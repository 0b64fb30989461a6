//! The report of `check`, as a pull request's comment. Whatever could be markup stands in code spans and fences.

use super::{Entry, Remark, Report, describe_nodes};
use crate::printable;
use crate::render::count;
use crate::render::markup::{LIMIT, code, fence, prose};
use bunraku_check::Place;

pub(super) fn render(report: &Report) -> String {
    let mut comment = format!("## {}\n", report.verdict());
    let gap =
        |gap: &Remark| format!("\nNot checked on {}: {}\n", count(gap.nodes.len(), "node"), sentence(&gap.message));
    let blocks = report.failed.iter().map(failure).chain(report.findings.iter().map(entry));
    let mut left_out = 0;
    for block in blocks.chain(report.not_checked.iter().map(gap)) {
        match left_out == 0 && comment.len() + block.len() <= LIMIT {
            true => comment += &block,
            false => left_out += 1,
        }
    }
    if left_out > 0 {
        comment +=
            &format!("\n{} left out to fit a comment; `--format json` has all.\n", count(left_out, "further item"));
    }
    comment
}

fn span(text: &str) -> String {
    code(&printable(text))
}

fn sentence(text: &str) -> String {
    prose(&printable(text))
}

fn place(place: &Place) -> String {
    let position = place.position().map(|position| format!(" at {}", span(&position))).unwrap_or_default();
    let note = if place.note.is_empty() { String::new() } else { format!(": {}", sentence(&place.note)) };
    format!("- {}{position}{note}\n", span(&place.resource))
}

fn block<'t>(language: &str, lines: impl Iterator<Item = &'t str>) -> String {
    fence(language, lines.map(|line| printable(line).into_owned()).collect(), "")
}

fn failure(failure: &Remark) -> String {
    format!(
        "\n### Could not check {}\n\n{}",
        describe_nodes(&failure.nodes, span),
        block("text", failure.message.lines())
    )
}

fn entry(Entry { finding, nodes }: &Entry) -> String {
    let mut text =
        format!("\n### `{}`: {}\n\n{}\n\n", finding.rule, finding.severity.label(), sentence(&finding.message));
    text += &format!("- **On** {}\n", describe_nodes(nodes, span));
    text.extend(finding.resources.iter().map(place));
    let (advice, example) = finding.fix.split_once('\n').unwrap_or((&finding.fix, ""));
    text += &format!("- **On the host:** {}\n- **Fix:** {}\n", sentence(&finding.symptom), sentence(advice));
    if !example.is_empty() {
        text += &format!("\n{}", block("puppet", example.lines()));
    }
    text
}
