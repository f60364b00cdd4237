//! A team's lead hears that a step has gone through its holders, before any room does.

use super::facts::Facts;
use super::findings::is_left_undone;
use super::steps::{Steps, news};
use crate::domain::asks::pause::PauseReason;
use crate::domain::asks::step::{Link, Step};
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::{Reason, Why};

pub fn news(facts: &Facts, steps: &Steps) -> Vec<Step> {
    let mut told: Vec<Step> = Vec::new();
    let has_gone_through = is_left_undone(facts, steps) || !steps.reviews.stuck.is_empty();
    if !has_gone_through || facts.memory.backlog || facts.pause(PauseReason::Parked).is_some() {
        return told;
    }
    let Some(step) = steps.orphans().chain(&steps.all).find(|step| Reason::from(&step.why).step().is_some())
    else {
        return told;
    };
    let undone = match &step.why {
        Why::NeedsDecision { undone, .. } => *undone,
        why => Reason::from(why),
    };
    let with = Vec::from_iter(step.held().map(|link| link.holder.login.clone()));
    let after = facts.pull.reviews.last().map(|review| After::Review(review.id.clone()));
    for team in &facts.teams {
        let Some(name) = &team.lead else { continue };
        let lead = facts.map.holder_named(name);
        let knows_already =
            steps.to_do().chain(told.iter().filter_map(Step::held)).any(|link| link.holder.id == lead.id);
        if knows_already || !news::can_hear(facts, &lead.account()) {
            continue;
        }
        let why = Why::Escalated { team: team.name.clone(), undone, with: with.clone() };
        told.push(Step::only_for(Link::new(
            lead,
            Turn { kind: TurnKind::Escalated, after: after.clone() },
            why,
        )));
    }
    told
}

/// Their ping is on its way, or waits for their working hours.
pub fn are_yet_to_hear(facts: &Facts) -> bool {
    facts.ledger.iter().any(|record| {
        let is_a_leads = record.ask.is_open() && record.ask.turn.kind == TurnKind::Escalated;
        is_a_leads && record.told_at().is_none() && record.trouble().is_none()
    })
}
