//! What a reviewer is asked, and why them.

use super::saying::{Saying, Speaking};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ground::Ground;
use crate::domain::asks::reasons::{Rule, Stale};
use crate::domain::asks::why::{Pick, Reply, Stake, Why};
use crate::domain::base::message::Line;

/// `None` unless it is a review.
pub fn saying(speaking: &Speaking, why: &Why) -> Option<Saying> {
    let (item, author) = (speaking.item, speaking.author());
    let wants = |what: &str| Saying::of(speaking.before_title(format!("{author} {what}: ")));
    let pushed = match &item.traits.pusher_login {
        Some(pusher) => format!("{} has pushed since", speaking.voice.name(pusher)),
        None => "the code has changed since".to_owned(),
    };
    let saying = match why {
        Why::Solicited | Why::ReviewRequested { blocking: false } => match &item.pick {
            _ if item.traits.optional => {
                wants("can do without your review").and("It has its approvals now, so yours is optional")
            }
            Some(pick) => picked(speaking, pick),
            None => wants("needs your review"),
        },
        Why::ReviewRequested { blocking: true } => wants("needs another look").and(yours(Stake::Block)),
        Why::FindingAddressed { stake } => {
            wants("needs another look").and(format!("{}, and {pushed}", yours(*stake)))
        }
        Why::AuthorReplied { stake, reply } => {
            wants("needs another look").and(format!("{}, and {}", yours(*stake), replied(*reply)))
        }
        Why::ReviewUnfinished { stake: Stake::Review } => wants("still needs your approval")
            .and("A comment does not count as one, so approve it on GitHub if you are happy"),
        Why::ReviewUnfinished { stake: Stake::Block } => wants("still needs your approval").and(
            "A comment does not lift your request for changes, so approve it on GitHub if you are happy",
        ),
        Why::ReviewUnfinished { stake: Stake::Thread } => {
            wants("needs you to resolve your thread").and("It cannot merge until you do that on GitHub")
        }
        Why::StaleApproval { stale, counts } => {
            let since = match stale {
                Stale::ChangeDiffers => format!("You approved, and {pushed}"),
                _ => format!("You approved, but {stale}"),
            };
            if *counts {
                wants("needs to know whether your approval holds").and(since).and("GitHub still counts it")
            } else {
                wants("needs your approval again").and(since)
            }
        }
        _ => return None,
    };
    Some(match &item.difference {
        Some(address) => saying.with(Line::default().labelled("what changed", address)),
        None => saying,
    })
}

/// What the work comes to. An author knows that of their own pull request.
pub fn size(ask: &Ask) -> Vec<Line> {
    let facts = if ask.is_review() { ask.item.cost.facts() } else { Vec::new() };
    facts.into_iter().map(Line::of).collect()
}

fn yours(stake: Stake) -> &'static str {
    match stake {
        Stake::Review => "You commented",
        Stake::Block => "You asked for changes",
        Stake::Thread => "It cannot merge until your thread is resolved",
    }
}

fn replied(reply: Reply) -> &'static str {
    match reply {
        Reply::Comment => "they have replied without changing the code",
        Reply::Resolved => "they have resolved your threads without changing the code",
        Reply::HandedBack => "they say that it is your turn",
    }
}

fn picked(speaking: &Speaking, pick: &Pick) -> Saying {
    let (voice, author) = (speaking.voice, speaking.author());
    let lead = |words: String| Saying::of(speaking.before_title(words));
    let needs = lead(format!("{author} needs your review: "));
    if let Some(agent) = &pick.agent {
        return lead(format!("{agent} would like your review: ")).and(format!("For {author}"));
    }
    if let Some(by) = &pick.added_by {
        return lead(format!("{} would like your review: ", voice.name(by)));
    }
    if pick.grounds.contains(&Ground::Volunteered) {
        return needs.and("You offered to review it");
    }
    if pick.assigned {
        return needs.and("You were asked for by name");
    }
    if let Some(from) = &pick.passed_by {
        return needs.and(format!("{} handed it to you", voice.name(from)));
    }

    let mut saying = match (pick.rule, &pick.of) {
        (Rule::TeamRequest, Some(team)) => needs.and(format!("For {team}")),
        (Rule::Approvals, _) => needs,
        (rule, _) => needs.and(format!("It needs {rule}")),
    };
    if let Some(away) = &pick.covers {
        saying = saying.and(format!("{} is away", voice.name(away)));
    }
    saying.with(Line::of("Why you: ").then(grounds(pick)))
}

fn grounds(pick: &Pick) -> Line {
    let is_worth_saying = |ground: &&Ground| match ground {
        // Having time is no reason to know the code, so it is never the only one given.
        Ground::Load { .. } => false,
        Ground::Team { .. } => pick.rule != Rule::TeamRequest || pick.grounds.len() == 1,
        _ => true,
    };
    let mut reasons: Vec<_> = pick.grounds.iter().filter(is_worth_saying).map(Ground::line_to_them).collect();
    if pick.team_is_full {
        reasons.push(Line::of("everybody in the team is full, and you have the fewest reviews"));
    }
    match (reasons.is_empty(), pick.rule) {
        (true, Rule::TeamRequest) => Line::of("you are in that team"),
        (true, _) => Line::of("nobody who is free knows these files better, and you have write access"),
        (false, _) => Line::joined(reasons, "; "),
    }
}
