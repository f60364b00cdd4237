//! One pull request among five people, what they can do to it, and a sender that never fails by chance.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::domain::asks::cost::Checks;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::asks::ledger::{Act, Record, Response};
use crate::domain::asks::undo;
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::policy::Policy;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Entity, Kind};
use crate::domain::people::samples::{account, chat_id, map_where};
use crate::domain::review::comments::{Comment, Deed, Place, Shape};
use crate::domain::review::plan::{Memory, Plan, Situation, plan};
use crate::domain::review::pushes::Push;
use crate::domain::review::rank::Ranked;
use crate::domain::review::sample;
use crate::domain::review::snapshot::{
    Asked, Requested, Review, ReviewKind, ReviewRequest, Snapshot, Status,
};

const MONDAY: &str = "2027-01-04T09:00:00Z";
pub const LOGINS: [&str; 5] = ["ada", "bo", "pat", "cy", "di"];
pub const ADA: Who = 0;
/// The author.
pub const PAT: Who = 2;

/// A position in [`LOGINS`].
pub type Who = usize;

#[derive(Clone, Debug)]
pub enum Event {
    Request(Who),
    Unrequest(Who),
    Review(Who, ReviewKind),
    Push,
    Comment(Who, Shape),
    Assign(Who),
    DraftAs(Who),
    ToggleDraft,
    ToggleRedCheck,
    ToggleConflicts,
    ToggleAutoMerge,
    ToggleLabel(&'static str),
    RequireApprovals(u32),
    /// About each ask that they hold.
    Say(Who, Act),
    Instruct(Who, Says),
    Park {
        days: u64,
    },
    GoAway {
        who: Who,
        days: u64,
    },
    Deactivate(Who),
    /// Their pings are refused from now on.
    LeaveChat(Who),
}

pub struct Scene {
    pub pull: Snapshot,
    pub now: Timestamp,
    pub memory: Memory,
    pub ledger: Vec<Record>,
    map: Map,
    instructions: Vec<Instruction>,
    can_be_picked: Vec<&'static str>,
    unreachable: Vec<Who>,
}

pub fn person(who: Who) -> Account {
    account(who as i64 + 1, LOGINS[who])
}

impl Scene {
    pub fn among(can_be_picked: &[&'static str]) -> Self {
        let now = MONDAY.parse().unwrap();
        let map = map_where(|entities| {
            for (login, id) in [("cy", 4), ("di", 5)] {
                entities.push(Entity {
                    name: login.into(),
                    github: Some(login.into()),
                    github_id: Some(UserId(id)),
                    chat_ids: vec![chat_id(login)],
                    ..entities[1].clone()
                });
            }
        });
        Self {
            pull: Snapshot { author: Some(person(PAT)), updated_at: now, ..sample::pull() },
            now,
            memory: Memory::default(),
            ledger: Vec::new(),
            map,
            instructions: Vec::new(),
            can_be_picked: can_be_picked.to_vec(),
            unreachable: Vec::new(),
        }
    }

    pub fn apply(&mut self, event: &Event) {
        let now = self.now;
        match event.clone() {
            Event::Request(who) => {
                self.unrequest(who);
                self.pull.asked.push(Asked { who: person(who), at: now });
                let of = Requested::Account(person(who));
                self.pull.requests.push(ReviewRequest { of, at: Some(now), by_hand: false });
            }
            Event::Unrequest(who) => self.unrequest(who),
            Event::Review(who, kind) => {
                self.unrequest(who);
                let id = format!("review-{}", self.pull.reviews.len() + 1).into();
                let commit = Some(self.pull.head.clone());
                self.pull.reviews.push(Review {
                    id,
                    by: person(who),
                    can_write: true,
                    kind,
                    at: now,
                    commit,
                });
            }
            Event::Push => {
                self.pull.head = format!("pushed-{}", now.as_second()).into();
                self.pull.pushes.push(Push {
                    commit: self.pull.head.clone(),
                    by: Some(person(PAT)),
                    at: now,
                });
            }
            Event::Comment(who, shape) => self.pull.conversation.comments.push(Comment {
                id: format!("comment-{}", now.as_second()).as_str().into(),
                by: person(who),
                can_write: true,
                at: now,
                place: Place::Plain,
                shape,
                to: Vec::new(),
                is_addressed: false,
            }),
            Event::Assign(who) => self.pull.assignees = vec![person(who)],
            Event::DraftAs(who) => {
                self.pull.status = Status::Draft;
                self.pull.drafted = Some(Deed { by: Some(person(who)), at: now });
            }
            Event::ToggleDraft if self.pull.status == Status::Draft => {
                self.pull.status = Status::Open;
                self.pull.drafted = None;
            }
            Event::ToggleDraft => self.pull.status = Status::Draft,
            Event::ToggleRedCheck if self.pull.cost.checks == Checks::Failing => {
                self.pull.cost.checks = Checks::Passing;
                self.pull.merging.failed_checks.clear();
            }
            Event::ToggleRedCheck => {
                self.pull.cost.checks = Checks::Failing;
                self.pull.merging.failed_checks.push(Untrusted::new("tests"));
            }
            Event::ToggleConflicts => self.pull.cost.conflicts = !self.pull.cost.conflicts,
            Event::ToggleAutoMerge => self.pull.merging.automatic = !self.pull.merging.automatic,
            Event::ToggleLabel(label) if self.pull.labels.iter().any(|set| set == label) => {
                self.pull.labels.retain(|set| set != label);
            }
            Event::ToggleLabel(label) => self.pull.labels.push(label.to_owned()),
            Event::RequireApprovals(count) => self.pull.rules.ruleset_approvals = count,
            Event::Say(who, act) => self.say(who, &act),
            Event::Instruct(who, says) => {
                self.instructions.push(Instruction { at: now, by: Some((&person(who)).into()), says });
            }
            Event::Park { days } => {
                let until = now.later(Duration::from_hours(24 * days));
                self.instructions.push(Instruction { at: now, by: None, says: Says::Park { until } });
            }
            Event::GoAway { who, days } => self.edit(who, |entity| {
                if let Kind::Person(person) = &mut entity.kind {
                    let back_at = now.later(Duration::from_hours(24 * days));
                    person.away_until = Some(TimeZone::UTC.to_datetime(back_at).date());
                }
            }),
            Event::Deactivate(who) => self.edit(who, |entity| entity.active = false),
            Event::LeaveChat(who) => self.unreachable.push(who),
        }
    }

    fn unrequest(&mut self, who: Who) {
        self.pull.requests.retain(|request| request.of != Requested::Account(person(who)));
    }

    fn say(&mut self, who: Who, act: &Act) {
        let Ok(speaker) = self.map.behind(&person(who)) else { return };
        let given = undo::latest(self.ledger.clone(), |response| response.by == speaker.name, self.now);
        let given = given.into_iter().flatten().filter(|given| !undo::has_moved_on(given, &self.ledger));
        let undone: Vec<_> = given.map(|given| given.ask.id).collect();
        for record in &mut self.ledger {
            let is_theirs = record.ask.holder.id == person(who).id && record.ask.is_open();
            let is_offered = match act {
                Act::NotMine => record.ask.can_be_handed_back(),
                Act::Fine => record.ask.can_be_found_fine(),
                _ => true,
            };
            let is_offered = match act {
                Act::Undo => undone.contains(&record.ask.id),
                _ => is_theirs && is_offered,
            };
            if is_offered && !record.ask.turn.kind.is_news() {
                let by = speaker.name.clone();
                record.responses.push(Response { at: self.now, by, act: act.clone(), said: None });
            }
        }
    }

    fn edit(&mut self, who: Who, change: impl FnOnce(&mut Entity)) {
        let mut entities = self.map.entities().to_vec();
        let is_theirs = |entity: &&mut Entity| entity.github_id == Some(person(who).id);
        change(entities.iter_mut().find(is_theirs).unwrap());
        self.map = map_where(|all| *all = entities);
    }

    /// As the service does it: candidates are ranked only for a plan that wants them.
    pub fn plan(&self, read_at: Timestamp) -> Plan {
        let first = self.plan_with(read_at, &[]);
        if first.wants_candidates.is_none() {
            return first;
        }
        let mut candidates = Vec::new();
        for (who, login) in LOGINS.iter().enumerate() {
            let entity = self.map.behind(&person(who)).unwrap();
            let is_there = entity.active && self.map.back_at(entity, self.now).is_none();
            if self.can_be_picked.contains(login) && is_there {
                candidates.push(Ranked { account: person(who), grounds: Vec::new(), open_asks: 0 });
            }
        }
        self.plan_with(read_at, &candidates)
    }

    fn plan_with(&self, read_at: Timestamp, candidates: &[Ranked]) -> Plan {
        let situation = Situation {
            pull: &self.pull,
            read_at,
            now: self.now,
            policy: &Policy::default(),
            map: &self.map,
            downtime: &[],
            instructions: &self.instructions,
            writers: None,
            candidates,
        };
        plan(&situation, self.memory.clone(), self.ledger.clone())
    }

    pub fn keep(&mut self, plan: Plan) -> Plan {
        self.memory = plan.memory.clone();
        self.ledger = plan.ledger.clone();
        plan
    }

    /// Sends or refuses the pings that are due by then. Returns whether any of that is new.
    pub fn deliver(&mut self, due_by: Timestamp) -> bool {
        let mut is_new = false;
        for record in &mut self.ledger {
            let is_refused = self.unreachable.iter().any(|who| record.ask.holder.id == person(*who).id);
            for (ping, delivery) in &mut record.pings {
                if !ping.wanted || delivery.is_done() || ping.due_at > due_by {
                    continue;
                }
                if is_refused {
                    is_new |= delivery.record_failure(Outcome::Refused, Cause::NoRoute, self.now);
                } else {
                    *delivery = Delivery::taken_as_told(self.now);
                    is_new = true;
                }
            }
        }
        is_new
    }

    /// When the next ping is due.
    pub fn next_ping(&self) -> Option<Timestamp> {
        let due = self.ledger.iter().filter_map(|record| Some(record.pending()?.0.due_at));
        due.filter(|due| *due > self.now).min()
    }
}
