//! Whom each ping of an ask is for.

use super::ask::Ask;
use super::ledger::PingKind;
use super::turn::TurnKind;
use crate::domain::base::policy::Policy;
use crate::domain::people::routing::{RouteQuery, Whom};

impl<'a> RouteQuery<'a> {
    pub fn of(ask: &'a Ask, ping: PingKind, policy: &'a Policy) -> Self {
        let whom = match (ping, ask.turn.kind) {
            _ if ask.item.traits.from_stand.is_some() => Whom::Person,
            (PingKind::Bounced, _) => Whom::Person,
            // A Stand might merge, and only a person can decide or end two agents' endless exchange.
            (_, TurnKind::Merge | TurnKind::Decide | TurnKind::StillHeld | TurnKind::PingPong) => {
                Whom::Person
            }
            (_, TurnKind::NobodyAtWork | TurnKind::Escalated) => Whom::Person,
            (PingKind::Question, _) => Whom::Both,
            (PingKind::Reminder, _) if ask.item.request.is_some() => Whom::Both,
            _ if ask.item.priority && ask.is_review() => Whom::Both,
            _ => Whom::Usual,
        };
        Self { holder: &ask.holder, whom, secret: ask.item.secret(), sender: ask.item.sender(), policy }
    }
}
