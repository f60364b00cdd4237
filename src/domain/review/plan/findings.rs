//! What is wrong with a pull request, and whether that makes it stuck.

use jiff::tz::TimeZone;

use super::facts::Facts;
use super::memory::Clock;
use super::pauses::capped_until;
use super::steps::reviews::Reviews;
use super::steps::{Steps, fix};
use crate::domain::asks::end::End;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::pause::PauseReason;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::step::{Link, Telling};
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::{Reason, Why};
use crate::domain::base::words::day;
use crate::domain::review::snapshot::Requested;
use crate::domain::review::verdict::{Finding, Participant, State};

pub fn findings(facts: &Facts, steps: &Steps, everyone: &[Participant]) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !facts.is_followed() {
        return findings;
    }
    if facts.gate.state == State::Waiting && !steps.reviews.is_on_somebody() && facts.has_use_for_reviewers()
    {
        findings
            .push(Finding { kind: FindingKind::QueuedOnNobody, detail: why_nobody(facts, &steps.reviews) });
    }
    if facts.gate.state.has_holders() {
        findings.extend(facts.gate.findings(facts.pull));
    }
    for detail in not_told(facts, steps) {
        findings.push(Finding { kind: FindingKind::HolderNotTold, detail });
    }
    for Participant { account, .. } in everyone {
        if capped_until(facts, account.id).is_some() {
            let detail =
                format!("{} has been pinged {} times in 24 hours", account.login, facts.policy.max_pings);
            findings.push(Finding { kind: FindingKind::PingPong, detail });
        }
    }
    let overdue = overdue(facts, steps);
    if !overdue.is_empty() {
        findings.push(Finding { kind: FindingKind::Overdue, detail: overdue.join("; ") });
    }
    if let Some(why) = fix::refusal(facts) {
        findings.push(Finding { kind: FindingKind::CannotMerge, detail: obstacle_words(&why) });
    }
    if facts.pause(PauseReason::Parked).is_some() {
        findings.retain(|finding| !finding.kind.flags());
    }
    findings
}

/// A room is for what nobody has, and not for ordinary waiting.
pub fn is_stuck(facts: &Facts, steps: &Steps, findings: &[Finding]) -> bool {
    let has = |kind| findings.iter().any(|finding| finding.kind == kind);
    let is_with_nobody = has(FindingKind::QueuedOnNobody) && asked(steps).next().is_none();
    is_with_nobody
        || has(FindingKind::HolderNotTold)
        || (has(FindingKind::Overdue) && is_left_undone(facts, steps))
}

/// A step has gone through its holders, or has lasted too long.
pub fn is_left_undone(facts: &Facts, steps: &Steps) -> bool {
    steps.orphans().next().is_some()
        || steps.to_do().any(follows_a_lapse)
        || !lasting(facts, steps).is_empty()
}

/// Those who have a step that matters, and whom Standcall tells of it.
fn asked<'s>(steps: &'s Steps) -> impl Iterator<Item = &'s Link> {
    steps.to_do().filter(|link| !link.optional && !matches!(link.telling, Telling::Unasked { .. }))
}

/// Somebody let the question at their due time go unanswered, and nobody simply took their place.
fn follows_a_lapse(link: &Link) -> bool {
    match &link.why {
        Why::NeedsDecision { author_is, .. } => *author_is == Some(Silence::Lapsed),
        Why::NeedsReviewer { gone, .. } => gone.iter().any(|departure| departure.how == End::Lapsed),
        _ => false,
    }
}

/// The steps that have lasted too long, whoever held them.
fn lasting<'f>(facts: &'f Facts, steps: &Steps) -> Vec<&'f Clock> {
    facts.memory.running().filter(|clock| facts.has_passed(steps.overdue_at(facts, clock))).collect()
}

fn why_nobody(facts: &Facts, reviews: &Reviews) -> String {
    let mut reasons = Vec::new();
    for reviewer in &facts.gate.reviewers {
        let is_wanted = reviewer.requested_at.is_some() || reviewer.blocks();
        if is_wanted && let Some(silence) = reviews.silences.get(&reviewer.account.id) {
            reasons.push(format!("{} cannot act ({silence})", reviewer.account.login));
        }
    }
    for request in &facts.pull.requests {
        match &request.of {
            Requested::Account(_) => {}
            Requested::Team(team) => reasons.push(format!("nobody is picked for {}", team.label)),
            Requested::Unreachable => reasons.push("a request names nobody who can be asked".to_owned()),
        }
    }
    if reasons.is_empty() { "no review is requested of anybody".to_owned() } else { reasons.join("; ") }
}

fn not_told(facts: &Facts, steps: &Steps) -> Vec<String> {
    let reviews = &steps.reviews;
    let mut details = Vec::new();
    for record in &facts.ledger {
        let ask = &record.ask;
        let is_optional = ask.item.traits.optional && !ask.is_review();
        let is_a_step = ask.is_open() && !ask.turn.kind.is_news() && !is_optional;
        if is_a_step && let Some(trouble) = record.trouble() {
            details.push(format!("{} was not told: {}", record.ask.holder.login, trouble.cause.problem()));
        }
    }
    for block in &reviews.stuck {
        if let Some(silence) = reviews.silences.get(&block.by.id) {
            details.push(format!("{} requested changes and cannot act: {silence}", block.by.login));
        }
    }
    if facts.is_idle() {
        for link in asked(steps) {
            details.push(format!("{} was not told: {}", link.holder.login, Silence::IdleBacklog));
        }
    }
    details
}

fn overdue(facts: &Facts, steps: &Steps) -> Vec<String> {
    let mut reasons = Vec::new();
    for record in &facts.ledger {
        let ask = &record.ask;
        if let Some((question, _)) = record.question()
            && ask.is_open()
            && !ask.item.traits.on_hold
        {
            reasons.push(format!(
                "it was due on {}, and {} has not answered ({})",
                day(TimeZone::UTC.to_datetime(question.created_at).date()),
                ask.holder.login,
                ask.reason().words()
            ));
        }
    }
    for step in steps.orphans() {
        reasons.push(format!("nobody is left to take it ({})", Reason::from(&step.why).words()));
    }
    if steps.to_do().any(follows_a_lapse) {
        reasons.push("it fell due twice without an answer".to_owned());
    }
    for clock in lasting(facts, steps) {
        let since = day(TimeZone::UTC.to_datetime(clock.since).date());
        reasons.push(format!("it has waited for {} since {since}", awaited(clock.turn.kind)));
    }
    reasons
}

fn awaited(kind: TurnKind) -> &'static str {
    match kind {
        TurnKind::Answer => "the author's answer",
        TurnKind::FindReviewer => "a reviewer",
        TurnKind::Unblock => "a block to be lifted",
        TurnKind::Fix => "a fix",
        TurnKind::MarkReady => "the end of its draft",
        TurnKind::Merge => "its merge",
        _ => "a review",
    }
}

fn obstacle_words(why: &Why) -> String {
    match why {
        Why::ChecksFailing { checks } if checks.len() == 1 => "a required check is red".to_owned(),
        Why::ChecksFailing { checks } => format!("{} required checks are red", checks.len()),
        Why::MergeRefused { refusal, unreported } if unreported.is_empty() => refusal.to_string(),
        Why::MergeRefused { unreported, .. } => {
            let names: Vec<_> = unreported.iter().take(3).map(|check| check.line(60)).collect();
            format!("a required check has never reported ({})", names.join(", "))
        }
        _ => "it conflicts with its base branch".to_owned(),
    }
}
