//! When stdlib's `file_line` leaves a file alone.

use bunraku_catalog::Resource;
use bunraku_plan::is_absent;
use bunraku_value::Regexp;

pub(crate) struct FileLine<'r> {
    resource: &'r Resource,
    line: Option<&'r str>,
    pattern: Option<Regexp>,
}

impl<'r> FileLine<'r> {
    pub fn new(resource: &'r Resource) -> Self {
        let line = resource.get("line").and_then(|line| line.unwrapped().as_str());
        FileLine { resource, line, pattern: resource.text("match").and_then(|source| Regexp::new(source).ok()) }
    }

    fn matches(&self, line: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(&format!("{line}\n")).unwrap_or(false))
    }

    fn is_on(&self, parameter: &str, default: bool) -> bool {
        self.resource.flag(parameter).unwrap_or(default)
    }

    pub fn is_satisfied_by(&self, content: &str) -> bool {
        let has_line = content.lines().any(|line| Some(line) == self.line);
        let has_other_match = || content.lines().any(|line| Some(line) != self.line && self.matches(line));
        match self.pattern {
            _ if is_absent(self.resource) => !(has_line || self.is_on("match_for_absence", false) && has_other_match()),
            None => has_line,
            Some(_) if !has_other_match() => has_line || !self.is_on("append_on_no_match", true),
            Some(_) => {
                !self.is_on("replace_all_matches_not_matching_line", false)
                    && (has_line || !self.is_on("replace", true))
            }
        }
    }

    /// The line that it puts back whenever it is missing.
    pub fn wanted(&self) -> Option<&'r str> {
        self.line.filter(|_| !is_absent(self.resource))
    }

    /// Whether it takes this line out of a file that has only it.
    pub fn displaces(&self, line: &str) -> bool {
        !self.is_satisfied_by(line) && (is_absent(self.resource) || self.matches(line))
    }

    /// Whether it removes the line on every run, even once its own line is there.
    pub fn always_removes(&self, line: &str) -> bool {
        self.displaces(line) && (is_absent(self.resource) || self.is_on("replace_all_matches_not_matching_line", false))
    }

    /// Whether a line that it adds can land in this INI section: after a header that it names, or else at the end.
    pub fn may_add_to(&self, section: &str, last_section: Option<&str>) -> bool {
        let is_header = |after: Regexp| after.is_match(&format!("[{section}]")).unwrap_or(false);
        match self.resource.text("after") {
            Some(after) if after.contains(r"\[") || after.contains("Match") => Regexp::new(after).is_ok_and(is_header),
            Some(_) => true,
            None => last_section.is_none_or(|last| last == section),
        }
    }

    pub fn can_remove(&self) -> bool {
        self.pattern.is_some() || is_absent(self.resource)
    }

    pub fn appends(&self) -> bool {
        self.pattern.is_none() || self.is_on("append_on_no_match", true)
    }
}
