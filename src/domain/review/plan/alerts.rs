//! When the alert room hears of a pull request.

use jiff::Timestamp;

use super::facts::Facts;
use super::leads;
use super::memory::Flags;
use super::steps::reviews::Reviews;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::time::Later;
use crate::domain::review::snapshot::Review;
use crate::domain::review::verdict::Verdict;

/// When the room will hear of a flag that it has not heard of.
pub fn alert_at(facts: &Facts) -> Option<Timestamp> {
    let flags = &facts.memory.flags;
    if flags.is_told {
        return None;
    }
    Some(flags.since?.later(facts.policy.grace))
}

pub fn raise(facts: &mut Facts, verdict: &Verdict, reviews: &Reviews) -> Vec<Alert> {
    let kinds = verdict.flags();
    let latest_review = facts.pull.reviews.last().map(|review| review.id.clone());
    if reported_blocks_are_gone(facts, verdict) {
        facts.memory.flags = Flags::default();
    }
    if facts.memory.flags.after != latest_review {
        facts.memory.flags.after = latest_review;
        facts.memory.flags.told.clear();
    }
    if kinds.is_empty() || facts.policy.dry_run {
        facts.memory.flags.since = None;
        facts.memory.flags.is_told = false;
        return Vec::new();
    }
    let flagged_at = *facts.memory.flags.since.get_or_insert(facts.now);
    if leads::are_yet_to_hear(facts) {
        return Vec::new();
    }

    let mut alerts = Vec::new();
    // An old backlog is one list, and no message for each block.
    if !facts.is_idle() {
        alerts.extend(reviews.stuck.iter().map(|block| stuck_block(facts, block, flagged_at)));
    }
    if !alerts.is_empty() {
        facts.memory.flags.blocks = reviews.stuck.iter().map(|block| block.id.clone()).collect();
    }
    let has_lasted = alert_at(facts).is_some_and(|alert_at| alert_at <= facts.now);
    if alerts.is_empty() && has_lasted && kinds.iter().any(|kind| is_news(facts, *kind)) {
        alerts.push(Alert::Flagged { summary: verdict.summary(facts.memory.since), at: facts.now });
    }

    let flags = &mut facts.memory.flags;
    flags.is_told |= !alerts.is_empty();
    for kind in kinds {
        if flags.is_told && !flags.told.contains(&kind) {
            flags.told.push(kind);
        }
    }
    alerts
}

fn reported_blocks_are_gone(facts: &Facts, verdict: &Verdict) -> bool {
    let reported = &facts.memory.flags.blocks;
    let stands = |review: &Review| reported.contains(&review.id) && verdict.is_blocked_by(&review.by.login);
    !reported.is_empty() && !facts.pull.reviews.iter().any(stands)
}

fn is_news(facts: &Facts, kind: FindingKind) -> bool {
    // The operators hear of each refusal as it happens, with its fix. Nothing is refused in an idle backlog.
    let is_said_otherwise =
        kind == FindingKind::HolderNotTold && facts.policy.alert_room.is_none() && !facts.is_idle();
    !is_said_otherwise && !facts.memory.flags.told.contains(&kind)
}

/// A block that is stuck anew is news, if its blocker was back at work on it in between.
fn stuck_block(facts: &Facts, block: &Review, flagged_at: Timestamp) -> Alert {
    let pull = facts.pull;
    let is_theirs_since =
        |review: &&Review| review.by.id == block.by.id && (block.at..=flagged_at).contains(&review.at);
    let last_seen = pull.reviews.iter().rfind(is_theirs_since).unwrap_or(block);
    Alert::Stuck {
        pull: SubjectRef::Pull(pull.reference()),
        branch: Some(pull.ruling_branch().to_owned()),
        private: pull.repo.private,
        url: pull.url.clone(),
        blocker: block.by.login.clone(),
        review: last_seen.id.clone(),
        back_on: facts.back_on(&block.by),
    }
}
