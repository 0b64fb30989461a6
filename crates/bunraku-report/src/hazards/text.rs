//! The report of `check`, for a terminal.

use super::{Entry, Report, describe_nodes};
use crate::printable;
use crate::render::count;

pub(super) fn render(report: &Report) -> String {
    let mut lines = Vec::new();
    for failure in &report.failed {
        lines.push(format!("could not check {}", describe_nodes(&failure.nodes, str::to_owned)));
        lines.extend(failure.message.lines().map(|line| format!("  {line}")).chain([String::new()]));
    }
    lines.extend(report.findings.iter().flat_map(entry));
    for gap in &report.not_checked {
        lines.push(format!("Not checked on {}: {}", count(gap.nodes.len(), "node"), gap.message));
    }
    let hint = report
        .findings
        .first()
        .map(|entry| format!(" For more on a rule: bunraku check --explain {}", entry.finding.rule));
    lines.push(format!("{}.{}", report.verdict(), hint.unwrap_or_default()));
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn entry(Entry { finding, nodes }: &Entry) -> Vec<String> {
    let mut lines = vec![format!("{} [{}]: {}", finding.severity.label(), finding.rule, finding.message)];
    lines.push(format!("  on {}", describe_nodes(nodes, str::to_owned)));
    lines.extend(finding.resources.iter().map(|place| format!("  - {place}")));
    lines.push(format!("  On the host: {}", finding.symptom));
    let mut fix = finding.fix.lines();
    lines.push(format!("  Fix: {}", fix.next().unwrap_or_default()));
    lines.extend(fix.map(|code| format!("    {code}")).chain([String::new()]));
    lines
}
