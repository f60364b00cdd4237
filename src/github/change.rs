//! Whether two commits make the same change.

use serde::Deserialize;

use super::client::Client;
use super::digest;
use super::error::Error;
use super::transport::Call;
use crate::domain::base::ids::{ChangeId, CommitId, RepoName};
use crate::domain::review::snapshot::FileChanges;

/// A comparison lists no more, and does not say whether there were more.
const MAX_FILES: usize = 300;

#[derive(Deserialize)]
struct Comparison {
    files: Option<Vec<Diff>>,
}

#[derive(Deserialize)]
struct Diff {
    filename: String,
    previous_filename: Option<String>,
    status: String,
    sha: Option<String>,
    /// Missing for a binary or very large file.
    patch: Option<String>,
}

impl Client {
    /// What `commit` changes since it left `base`, as a whole and file by file, or `None` if GitHub cannot tell.
    pub async fn change(
        &self,
        repo: &RepoName,
        base: &CommitId,
        commit: &CommitId,
    ) -> Result<Option<(ChangeId, FileChanges)>, Error> {
        // Paging shortens only the list of commits. The first page has all the files.
        let url = self.in_repo(repo, &["compare", &format!("{base}...{commit}")]);
        let call = Call::get(url, "Contents: read").query("per_page", "1");
        let outcome = match self.answer(&call).await {
            Ok(reply) if reply.status.is_server_error() && reply.message().contains("too long") => {
                return Ok(None);
            }
            outcome => outcome.and_then(|reply| reply.ok(&call)),
        };
        match outcome {
            Ok(reply) => Ok(reply.json::<Comparison>()?.files.and_then(identify)),
            Err(Error::Gone | Error::Rejected(_)) => Ok(None),
            Err(other) => Err(other),
        }
    }
}

/// Context lines count, as they do for `git patch-id`: without them, a line that was moved would
/// look unchanged.
fn identify(mut files: Vec<Diff>) -> Option<(ChangeId, FileChanges)> {
    if files.len() >= MAX_FILES {
        return None;
    }
    files.sort_by(|a, b| a.filename.cmp(&b.filename));
    let essence = files.iter().map(|file| {
        let content: Vec<&str> = match &file.patch {
            Some(patch) => {
                patch.split('\n').map(|line| if line.starts_with("@@") { "@@" } else { line }).collect()
            }
            None if file.status == "removed" => Vec::new(),
            None => vec![file.sha.as_deref()?],
        };
        Some((&file.filename, &file.previous_filename, &file.status, content))
    });
    let essence = essence.collect::<Option<Vec<_>>>()?;
    let mut by_path = FileChanges::new();
    for part in &essence {
        let (name, former_name, ..) = *part;
        // A path can be both left and taken anew, and then it has two parts.
        for path in [name].into_iter().chain(former_name) {
            by_path.insert(path.clone(), digest(&(part, by_path.get(path))).into());
        }
    }
    Some((digest(&essence).into(), by_path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(sha: &str, patch: Option<&str>) -> Diff {
        let (sha, patch) = (Some(sha.into()), patch.map(String::from));
        Diff { filename: "a".into(), previous_filename: None, status: "modified".into(), sha, patch }
    }

    #[test]
    fn only_line_numbers_are_set_aside() {
        let of = |sha, patch| identify(vec![diff(sha, Some(patch))]).unwrap();
        let approved = of("1", "@@ -1,2 +1,2 @@ fn a()\n keep\n-old\n+new");
        assert_eq!(approved, of("2", "@@ -8,2 +8,2 @@ fn b()\n keep\n-old\n+new"));
        for other in [" keep\n-old\n+new ", " keep\n-old\n+new\r\n", " elsewhere\n-old\n+new"] {
            assert_ne!(
                approved,
                identify(vec![diff("1", Some(&format!("@@ -1,2 +1,2 @@\n{other}")))]).unwrap()
            );
        }
    }

    #[test]
    fn a_binary_file_is_compared_by_its_hash() {
        assert_eq!(identify(vec![diff("1", None)]), identify(vec![diff("1", None)]));
        assert_ne!(identify(vec![diff("1", None)]), identify(vec![diff("2", None)]));
    }

    #[test]
    fn a_list_that_may_be_cut_short_tells_nothing() {
        assert_eq!(identify((0..MAX_FILES).map(|_| diff("1", Some("+a"))).collect()), None);
    }
}
