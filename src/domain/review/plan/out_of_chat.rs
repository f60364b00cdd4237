//! An author whom chat cannot reach, and when their step is due.

use super::facts::Facts;
use super::steps::Steps;
use crate::domain::asks::step::Telling;
use crate::domain::base::policy::StatusComments;
use crate::domain::people::map::eligible;
use crate::domain::review::conversation::is_bot;
use crate::domain::review::status_comment::{OutOfChat, Unreached};

/// `None` where they can be told in chat, and where no comment would tell them.
pub fn author(facts: &Facts, steps: &Steps) -> Option<OutOfChat> {
    let author = facts.pull.author.as_ref()?;
    if facts.policy.status_comment == StatusComments::Off || is_bot(author, facts.policy, facts.map) {
        return None;
    }
    let their_step = steps.to_do().find(|link| link.holder.id == author.id && !link.optional);
    let was_not_told = their_step.is_some_and(|link| {
        let record = facts.record(author.id, &link.turn);
        link.telling == Telling::Ping && record.is_some_and(|record| record.trouble().is_some())
    });
    let has_no_account =
        facts.map.behind(author).and_then(eligible).map_or(true, |entity| entity.chat_ids.is_empty());
    if !has_no_account && !was_not_told {
        return None;
    }
    let Some(link) = their_step else { return Some(OutOfChat::Waiting) };
    let since = facts.memory.began(link.turn.kind);
    let timing = facts.timing(Some(author), link.turn.kind);
    // They hear while there is time left to act, before the step moves on.
    let moves_on_at = link.unasked_until().unwrap_or_else(|| timing.horizon_from(since));
    let due = timing.horizon_from(since);
    let due =
        if due < moves_on_at { due } else { timing.after(since, timing.span.divided_by(2)).min(moves_on_at) };
    Some(OutOfChat::HasAStep(Unreached { since, due }))
}
