//! A `File` that goes from `content` to a served `source`, or back.

use super::metadata;
use crate::compare::Sides;
use bunraku_catalog::Data;
use bunraku_plan::{Fetched, Plan};

/// What such a file holds on the old and on the new side.
pub(crate) struct Switch([Data; 2]);

impl Switch {
    pub fn of(sides: &Sides, old_id: usize, new_id: usize) -> Option<Self> {
        let both = [(sides.old, old_id), (sides.new, new_id)];
        let inline = |(plan, id): (&Plan, usize)| {
            let file =
                Some(plan.resource(id)).filter(|file| file.type_name == "File" && file.get("source").is_none())?;
            Some(Data::from_bytes(file.get("content")?.as_bytes()?.into_owned()))
        };
        let served = |side: usize| {
            let (plan, id) = both[side];
            let resource = Some(plan.resource(id)).filter(|file| file.type_name == "File")?;
            let Fetched::Files(files) = plan.fetched(id) else { return None };
            let file = files.get("").filter(|_| resource.get("content").is_none() && metadata::is_plain(plan, id))?;
            Some(Data::from_bytes(std::fs::read(sides.roots[side]?.join(file.path.as_str())).ok()?))
        };
        match both.map(|(plan, id)| plan.resource(id).get("source").is_some()) {
            [true, false] => inline(both[1]).and_then(|new| Some(Switch([served(0)?, new]))),
            [false, true] => inline(both[0]).and_then(|old| Some(Switch([old, served(1)?]))),
            _ => None,
        }
    }

    pub fn contents(&self) -> (Option<&Data>, Option<&Data>) {
        (Some(&self.0[0]), Some(&self.0[1]))
    }

    /// Takes out of the attributes that differ those that do not for the agent.
    pub fn settle(&self, sides: &Sides, ids: [usize; 2], attributes: &mut Vec<&str>) {
        // Either parameter implies `ensure => file`.
        let files = [sides.old.resource(ids[0]), sides.new.resource(ids[1])];
        let is_file = files.iter().all(|file| file.get("ensure").is_none_or(|ensure| ensure.as_str() == Some("file")));
        attributes.retain(|name| match *name {
            "content" | "source" => self.0[0] != self.0[1],
            "ensure" => !is_file,
            _ => true,
        });
    }
}
