//! When the head moved, and who moved it. GitHub dates only a force push. Any other has just its
//! commit's date, which is set by whoever made the commit, so reads that saw it arrive correct that.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::base::account::Account;
use crate::domain::base::ids::CommitId;
use crate::domain::base::time::Later;

const KEPT: usize = 40;
const JUST_AFTER: Duration = Duration::from_millis(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {
    /// The head that it made.
    pub commit: CommitId,
    /// `None` if GitHub does not know.
    pub by: Option<Account>,
    pub at: Timestamp,
}

/// Makes the dates agree with what is certain: pushes come in order, none is later than the last
/// update, and each is later than a review of the head before it.
pub fn put_in_order(
    pushes: &mut Vec<Push>,
    updated_at: Timestamp,
    last_review_of: impl Fn(&CommitId) -> Option<Timestamp>,
) {
    pushes.dedup_by(|later, earlier| later.commit == earlier.commit);
    keep_latest(pushes);
    let mut earliest = Timestamp::MIN;
    for push in pushes {
        push.at = push.at.min(updated_at).max(earliest);
        earliest = match last_review_of(&push.commit) {
            Some(reviewed_at) => push.at.max(reviewed_at.later(JUST_AFTER)),
            None => push.at,
        };
    }
}

/// The pushes that are `known` from a read which showed everything up to `known_until`, and then
/// those among `listed` that have come since.
pub fn continued(known: &[Push], known_until: Timestamp, listed: &[Push]) -> Vec<Push> {
    let Some(last_head) = known.last().map(|push| &push.commit) else { return listed.to_vec() };
    let first_new = match listed.iter().rposition(|push| push.commit == *last_head) {
        Some(place) => place + 1,
        None => listed.len().saturating_sub(1),
    };
    let mut pushes = known.to_vec();
    for (place, push) in listed.iter().enumerate().skip(first_new) {
        // One person's commits that arrive together are one push.
        if listed.get(place + 1).is_some_and(|next| next.by == push.by) {
            continue;
        }
        let after = pushes.last().map_or(known_until, |previous| previous.at.max(known_until));
        pushes.push(Push { at: push.at.max(after.later(JUST_AFTER)), ..push.clone() });
    }
    keep_latest(&mut pushes);
    pushes
}

fn keep_latest(pushes: &mut Vec<Push>) {
    pushes.drain(..pushes.len().saturating_sub(KEPT));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::samples::account;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn push(commit: &str, login: &str, second: i64) -> Push {
        Push { commit: commit.into(), by: Some(account(login.len() as i64, login)), at: at(second) }
    }

    fn commits(pushes: &[Push]) -> Vec<&str> {
        pushes.iter().map(|push| push.commit.as_str()).collect()
    }

    #[test]
    fn a_commit_is_not_older_than_a_review_of_its_parent_nor_from_the_future() {
        let mut pushes = vec![push("a", "pat", 1), push("b", "pat", 2), push("c", "pat", 9999)];
        put_in_order(&mut pushes, at(100), |commit| (commit.as_str() == "a").then(|| at(50)));
        assert!(pushes[1].at > at(50) && pushes[1].at < at(51));
        assert_eq!(pushes[2].at, at(100));
    }

    #[test]
    fn old_commits_that_arrive_together_are_one_push_after_the_last_read() {
        let listed =
            [push("a", "pat", 1), push("b", "pat", 2), push("c", "pat", 3), push("d", "fmt[bot]", 70)];
        let pushes = continued(&listed[..1], at(60), &listed);
        assert_eq!(commits(&pushes), ["a", "c", "d"]);
        assert!(pushes[1].at > at(60));
        assert_eq!(continued(&pushes, at(80), &listed), pushes, "a further read moves nothing");
    }

    #[test]
    fn what_a_force_push_took_off_githubs_list_is_remembered() {
        let known = [push("a", "pat", 1), push("b", "pat", 20)];
        let pushes = continued(&known, at(20), &[push("x", "pat", 30), push("y", "rebase[bot]", 30)]);
        assert_eq!(commits(&pushes), ["a", "b", "y"]);
    }
}
