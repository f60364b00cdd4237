//! The diffs that tell a push which answers a remark from a rebase.

use std::collections::{BTreeSet, HashMap};

use crate::domain::base::ids::CommitId;
use crate::domain::review::snapshot::{ReviewKind, Snapshot, Status};

/// Each costs a request. A head that is older than these is taken to differ.
const HEADS_COMMENTED_ON: usize = 3;
/// An approver's remarks are mended by the first of these that is no rebase.
const PUSHES_AFTER_AN_APPROVERS_REMARK: usize = 3;

/// The head is among them, unless there are none.
pub fn commits_to_compare(pull: &Snapshot) -> BTreeSet<CommitId> {
    let mut commits = BTreeSet::new();
    if !matches!(pull.status, Status::Open | Status::Draft) {
        return commits;
    }
    let author = pull.author.as_ref().map(|author| author.id);
    let mut last_remarks = HashMap::new();
    for comment in pull.conversation.comments.iter().rev() {
        if Some(comment.by.id) == author || !comment.shape.has_substance() {
            continue;
        }
        last_remarks.entry(comment.by.id).or_insert(comment.at);
        if commits.len() < HEADS_COMMENTED_ON {
            commits.extend(pull.head_at(comment.at).cloned());
        }
    }
    for approval in pull.reviews.iter().filter(|review| review.kind == ReviewKind::Approved) {
        let Some(remarked_at) = last_remarks.remove(&approval.by.id) else { continue };
        let later = pull.pushes.iter().filter(|push| push.at > remarked_at);
        commits.extend(later.take(PUSHES_AFTER_AN_APPROVERS_REMARK).map(|push| push.commit.clone()));
    }
    commits.remove(&pull.head);
    if commits.is_empty() {
        return commits;
    }
    // Somebody else's push may have come on top of the author's mere rebase.
    let by_author = pull.pushes.iter().rfind(|push| push.by.as_ref().map(|by| by.id) == author);
    commits.extend(by_author.map(|push| push.commit.clone()));
    commits.insert(pull.head.clone());
    commits
}
