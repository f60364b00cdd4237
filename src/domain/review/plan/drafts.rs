//! The drafts that somebody waits for. Any other draft is its author's own business.

use jiff::Timestamp;

use super::sides::{acts_for, is_one_side};
use crate::domain::asks::why::Drafted;
use crate::domain::people::map::Map;
use crate::domain::review::conversation::{Exchange, Talk};
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::{Snapshot, Status};
use crate::domain::review::verdict::State;

#[derive(Clone)]
pub struct AwaitedDraft {
    pub since: Timestamp,
    pub drafted: Drafted,
}

impl AwaitedDraft {
    pub fn of(pull: &Snapshot, gate: &Gate, talk: &Talk, map: &Map) -> Option<Self> {
        if gate.state != State::Draft || pull.status != Status::Draft {
            return None;
        }
        if let Some((_, since)) = pull.finished_draft() {
            return Some(Self { since, drafted: Drafted::ByAgent });
        }
        let deed = pull.drafted.as_ref()?;
        let mut authors = pull.author.iter().chain(acts_for(map, pull));
        if let Some(by) = &deed.by
            && !authors.any(|author| is_one_side(map, author, by))
        {
            return Some(Self { since: deed.at, drafted: Drafted::By { login: by.login.clone() } });
        }
        let had_remarks = talk.exchanges.iter().any(|exchange| was_unanswered_at(exchange, deed.at));
        had_remarks.then_some(Self { since: deed.at, drafted: Drafted::ToAnswer })
    }
}

fn was_unanswered_at(exchange: &Exchange, then: Timestamp) -> bool {
    if let Some(unanswered) = &exchange.unanswered {
        return unanswered.first.at <= then;
    }
    exchange.answer.as_ref().is_some_and(|answer| answer.to.at <= then && then < answer.at)
}
