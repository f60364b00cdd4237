//! What is wrong with a pull request, and when its alert room hears of it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::schedule::capped_until;
use super::turns::Turns;
use super::{Memory, Situation, steps};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::TurnKind;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Why;
use crate::domain::base::ids::ReviewId;
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::time::Later;
use crate::domain::base::words::day;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::{Requested, Review};
use crate::domain::review::verdict::{Finding, Participant, State, Verdict};

pub fn findings(
    at: &Situation,
    memory: &Memory,
    gate: &Gate,
    turns: &Turns,
    ledger: &[Record],
    everyone: &[Participant],
    idle: bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if gate.state == State::Waiting && !turns.is_on_somebody() {
        findings.push(Finding { kind: FindingKind::QueuedOnNobody, detail: why_nobody(at, gate, turns) });
    }
    findings.extend(gate.findings());

    let troubled = ledger
        .iter()
        .filter(|record| record.ask.is_open() && record.ask.turn.kind.holds())
        .filter_map(|record| {
            Some(format!("{} was not told: {}", record.ask.holder.login, record.trouble()?.cause.problem()))
        });
    let stuck = turns.stuck.iter().filter_map(|review| {
        Some(format!(
            "{} requested changes and cannot act: {}",
            review.by.login,
            turns.silences.get(&review.by.id)?
        ))
    });
    let unwoken = turns.held.iter().filter(|held| idle && held.turn.kind == TurnKind::Review);
    let unwoken = unwoken.map(|held| format!("{} was not told: {}", held.by.login, Silence::IdleBacklog));
    findings.extend(
        troubled
            .chain(stuck)
            .chain(unwoken)
            .map(|detail| Finding { kind: FindingKind::HolderNotTold, detail }),
    );

    let capped = everyone
        .iter()
        .map(|participant| &participant.account)
        .filter(|account| capped_until(at, ledger, account.id).is_some());
    findings.extend(capped.map(|account| Finding {
        kind: FindingKind::PingPong,
        detail: format!("{} has been pinged {} times in 24 hours", account.login, at.policy.max_pings),
    }));
    findings.extend(
        overdue(at, memory, turns, ledger).map(|detail| Finding { kind: FindingKind::Overdue, detail }),
    );
    findings.extend(
        steps::refusal(at, memory, gate)
            .map(|why| Finding { kind: FindingKind::CannotMerge, detail: obstacle_words(&why) }),
    );
    findings
}

fn why_nobody(at: &Situation, gate: &Gate, turns: &Turns) -> String {
    let involved =
        gate.reviewers.iter().filter(|reviewer| reviewer.requested_at.is_some() || reviewer.blocks());
    let unable = involved.filter_map(|reviewer| {
        Some(format!("{} cannot act ({})", reviewer.account.login, turns.silences.get(&reviewer.account.id)?))
    });
    let groups = at.pull.requests.iter().filter_map(|request| match &request.of {
        Requested::Account(_) => None,
        Requested::Team(team) => Some(format!("nobody is picked for {}", team.label)),
        Requested::Unreachable => Some("a request names nobody who can be asked".to_owned()),
    });
    let reasons: Vec<_> = unable.chain(groups).collect();
    if reasons.is_empty() { "no review is requested of anybody".to_owned() } else { reasons.join("; ") }
}

fn overdue(at: &Situation, memory: &Memory, turns: &Turns, ledger: &[Record]) -> Option<String> {
    let questioned = ledger.iter().filter(|record| {
        record.ask.is_open() && record.question().is_some() && !record.ask.item.traits.on_hold
    });
    let unanswered = questioned.map(|Record { ask, .. }| {
        format!("it was due, and {} has not answered ({})", ask.holder.login, ask.reason().words())
    });
    let orphans =
        turns.orphans.iter().map(|reason| format!("nobody is left to take it ({})", reason.words()));
    let long =
        memory.overdue_at(at, turns).into_iter().filter(|(_, due)| at.has_passed(*due)).map(|(clock, _)| {
            format!(
                "it has waited for {} since {}",
                awaited(clock.turn.kind),
                day(TimeZone::UTC.to_datetime(clock.since).date())
            )
        });
    let reasons: Vec<_> = unanswered.chain(orphans).chain(long).collect();
    (!reasons.is_empty()).then(|| reasons.join("; "))
}

fn awaited(kind: TurnKind) -> &'static str {
    match kind {
        TurnKind::Answer => "the author's answer",
        TurnKind::FindReviewer => "a reviewer",
        TurnKind::Unblock => "a block to be lifted",
        TurnKind::Fix => "a fix",
        TurnKind::Merge => "its merge",
        _ => "a review",
    }
}

fn obstacle_words(why: &Why) -> String {
    match why {
        Why::ChecksFailing { checks } => format!(
            "{} red",
            if checks.len() == 1 {
                "a required check is".to_owned()
            } else {
                format!("{} required checks are", checks.len())
            }
        ),
        Why::MergeRefused { refusal } => refusal.to_string(),
        _ => "it conflicts with its base branch".to_owned(),
    }
}

/// What the alert room has heard, so that it hears nothing twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    /// Since when it has been flagged without a break.
    since: Option<Timestamp>,
    is_told: bool,
    /// A flag that comes and goes is news again only after a review.
    told: Vec<FindingKind>,
    after: Option<ReviewId>,
}

impl Flags {
    pub fn alert_at(&self, policy: &Policy) -> Option<Timestamp> {
        self.since.filter(|_| !self.is_told).map(|since| since.later(policy.grace))
    }
}

pub fn alerts(
    at: &Situation,
    memory: &mut Memory,
    verdict: &Verdict,
    turns: &Turns,
    idle: bool,
) -> Vec<Alert> {
    let (kinds, since) = (verdict.flags(), memory.since);
    let flags = &mut memory.flags;
    let latest_review = at.pull.reviews.last().map(|review| review.id.clone());
    if flags.after != latest_review {
        (flags.after, flags.told) = (latest_review, Vec::new());
    }
    if kinds.is_empty() || idle || at.policy.dry_run {
        (flags.since, flags.is_told) = (None, false);
        return Vec::new();
    }
    let flagged_at = *flags.since.get_or_insert(at.now);
    // A block that is stuck anew is news, if its blocker was back at work on it in between.
    let last_seen = |block: &Review| {
        let theirs =
            |review: &&Review| review.by.id == block.by.id && (block.at..=flagged_at).contains(&review.at);
        at.pull.reviews.iter().rfind(theirs).unwrap_or(block).id.clone()
    };
    let stuck = |review: &&Review| Alert::Stuck {
        pull: SubjectRef::Pull(at.pull.reference()),
        private: at.pull.repo.private,
        url: at.pull.url.clone(),
        blocker: review.by.login.clone(),
        review: last_seen(review),
        back_on: at.back_on(&review.by),
    };
    let mut alerts: Vec<_> = turns.stuck.iter().map(stuck).collect();
    flags.is_told |= !alerts.is_empty();
    // The operator's room hears of each refusal as it happens, with its fix.
    let is_news = |kind: &FindingKind| {
        !flags.told.contains(kind) && (*kind != FindingKind::HolderNotTold || at.policy.alert_room.is_some())
    };
    if kinds.iter().any(is_news) && flags.alert_at(at.policy).is_some_and(|due| due <= at.now) {
        alerts.push(Alert::Flagged { summary: verdict.summary(since), at: at.now });
        flags.is_told = true;
    }
    let unheard: Vec<_> =
        kinds.into_iter().filter(|kind| flags.is_told && !flags.told.contains(kind)).collect();
    flags.told.extend(unheard);
    alerts
}
