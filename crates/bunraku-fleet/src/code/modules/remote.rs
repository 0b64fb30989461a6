//! The commits that a git remote's branches and tags stand for.

use crate::cache::Cache;
use crate::code::git;
use anyhow::{Result, bail};
use bunraku_confine::Confinement;
use bunraku_world::Digest;
use std::collections::BTreeMap;
use std::path::Path;

pub(super) struct Remote {
    /// By full name, such as `refs/tags/v1`.
    commits: BTreeMap<String, String>,
    /// Why the remote did not answer. `commits` is then the tags that it had when it last did.
    pub(super) trouble: Option<String>,
}

impl Remote {
    pub(super) fn ask(url: &str, cache: Option<&Cache>, confinement: &Confinement) -> Remote {
        let key = Digest::of_parts(["tags", url]);
        let known_tags = cache.and_then(|cache| cache.get::<BTreeMap<String, String>>(key)).unwrap_or_default();
        match git::remote_references(Path::new("/"), url, &[], confinement) {
            Ok(commits) => {
                let mut tags = commits.clone();
                tags.retain(|name, _| name.starts_with("refs/tags/"));
                cache.filter(|_| tags != known_tags).inspect(|cache| cache.put(key, &tags));
                Remote { commits, trouble: None }
            }
            Err(error) => Remote { commits: known_tags, trouble: Some(format!("{error:#}")) },
        }
    }

    /// The commit of the first of `names` that there is, sought in git's own order.
    pub(super) fn commit(&self, names: &[String]) -> Result<String> {
        for name in names {
            let mut spellings = ["", "refs/", "refs/tags/", "refs/heads/"].into_iter();
            match (spellings.find_map(|prefix| self.commits.get(&format!("{prefix}{name}"))), &self.trouble) {
                (Some(commit), _) => return Ok(commit.clone()),
                (None, _) if is_commit_id(name, 5) => return Ok(name.clone()),
                (None, Some(trouble)) => bail!("cannot ask its remote where `{name}` is: {trouble}"),
                (None, None) => {}
            }
        }
        bail!("its remote has no branch or tag `{}`", names.join("` or `"))
    }
}

pub(super) fn is_commit_id(name: &str, least_digits: usize) -> bool {
    name.len() >= least_digits && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
