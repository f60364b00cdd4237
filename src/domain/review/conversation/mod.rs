//! How each person's exchange with the author stands.
//!
//! `remarks` says which comments need an answer, `responses` finds the first answer to each, and this
//! file sums them up by person.

mod diffs;
mod remarks;
mod responses;
mod review_bots;
mod setting;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

pub use self::diffs::commits_to_compare;
pub use self::remarks::Mark;
use self::remarks::{Kind, Remark, Remarks};
pub use self::responses::How;
use self::responses::{Response, Responses};
pub use self::review_bots::ReviewBot;
use self::setting::Parties;
pub use self::setting::{HandBack, Setting, is_bot};
use super::pushes::Push;
use super::snapshot::Snapshot;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, UserId};

#[derive(Clone, Debug, PartialEq)]
pub struct Talk {
    /// With everybody who made a remark or gave praise, in the order of their logins.
    pub exchanges: Vec<Exchange>,
    /// One for each of the policy's `review_bots`.
    pub review_bots: Vec<ReviewBot>,
    /// The last push that could answer something: no bot's, and no mere rebase.
    pub code_changed: Option<Push>,
    /// The author's last comment that is more than a command.
    pub author_spoke_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub with: Account,
    pub is_bot: bool,
    /// They were requested at some time, or picked.
    pub was_asked: bool,
    pub unanswered: Option<Unanswered>,
    /// They made remarks, and every one is answered.
    pub answer: Option<Answer>,
    /// The unresolved threads in which they made a remark.
    pub open_threads: u32,
    /// Bare praise, if that is their last word and is not an approval's.
    pub praise: Option<Mark>,
    /// The first push that changed the code after their latest remark.
    pub fixed_in: Option<CommitId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unanswered {
    pub count: u32,
    pub first: Mark,
    pub latest: Mark,
    /// The first that calls for a ping. Without one, they are all quiet.
    pub first_ping: Option<Mark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Their latest remark.
    pub to: Mark,
    /// When the last of their remarks got its first answer.
    pub at: Timestamp,
    /// It is `Code` whenever the code has changed since their latest remark.
    pub how: How,
    pub by: Option<UserId>,
}

impl Talk {
    pub fn of(pull: &Snapshot, setting: &Setting) -> Self {
        let parties = Parties::new(pull, setting);
        let Remarks { remarks, praise } = Remarks::of(&parties);
        let mut responses = Responses::of(&parties);

        let mut tallies: HashMap<UserId, Tally> = HashMap::new();
        for remark in &remarks {
            let tally = tallies.entry(remark.by.id).or_insert_with(|| Tally::new(remark.by));
            let sums_up_threads = remark.kind == Kind::Verdict && remark.mark.at < tally.threads_answered_at;
            if !sums_up_threads {
                tally.add(remark, responses.first_to(remark));
            }
        }
        for (by, mark) in praise {
            tallies.entry(by.id).or_insert_with(|| Tally::new(by)).praise = Some(mark);
        }
        let mut exchanges: Vec<_> =
            tallies.into_values().map(|tally| tally.into_exchange(&parties, &responses)).collect();
        exchanges.sort_by_cached_key(|exchange| (exchange.with.login.folded(), exchange.with.id));

        let last_word = pull
            .conversation
            .comments
            .iter()
            .rfind(|comment| parties.is_authors_side(comment.by.id) && comment.shape.is_speech());
        Self {
            exchanges,
            review_bots: setting
                .policy
                .review_bots
                .iter()
                .map(|name| ReviewBot::of(name, &parties))
                .collect(),
            code_changed: responses.last_change().cloned(),
            author_spoke_at: last_word.map(|comment| comment.at),
        }
    }

    pub fn with(&self, user: UserId) -> Option<&Exchange> {
        self.exchanges.iter().find(|exchange| exchange.with.id == user)
    }

    #[cfg(test)]
    pub fn unanswered(&self) -> impl Iterator<Item = (&Exchange, &Unanswered)> {
        self.exchanges.iter().filter_map(|exchange| Some((exchange, exchange.unanswered.as_ref()?)))
    }
}

/// One person's remarks, as they are gone through from the oldest.
struct Tally<'a> {
    by: &'a Account,
    latest: Option<&'a Remark<'a>>,
    unanswered: Option<Unanswered>,
    last_response: Option<Response>,
    threads: HashSet<usize>,
    /// When all of those had their answer. It is the end of time if some have none.
    threads_answered_at: Timestamp,
    praise: Option<Mark>,
}

impl<'a> Tally<'a> {
    fn new(by: &'a Account) -> Self {
        Self {
            by,
            latest: None,
            unanswered: None,
            last_response: None,
            threads: HashSet::new(),
            threads_answered_at: Timestamp::MIN,
            praise: None,
        }
    }

    fn add(&mut self, remark: &'a Remark<'a>, response: Option<Response>) {
        self.latest = Some(remark);
        if let Some(thread) = remark.thread() {
            self.threads.insert(thread);
            let answered_at = response.map_or(Timestamp::MAX, |response| response.at);
            self.threads_answered_at = self.threads_answered_at.max(answered_at);
        }
        if let Some(response) = response {
            if self.last_response.is_none_or(|last| last.at <= response.at) {
                self.last_response = Some(response);
            }
            return;
        }
        let unanswered = self.unanswered.get_or_insert_with(|| Unanswered {
            count: 0,
            first: remark.mark.clone(),
            latest: remark.mark.clone(),
            first_ping: None,
        });
        unanswered.count += 1;
        unanswered.latest = remark.mark.clone();
        if remark.calls_for_ping && unanswered.first_ping.is_none() {
            unanswered.first_ping = Some(remark.mark.clone());
        }
    }

    fn into_exchange(self, parties: &Parties, responses: &Responses) -> Exchange {
        let fix = self.latest.and_then(|remark| responses.change_after(remark));
        let threads = &parties.pull.conversation.threads;
        let is_open = |place: &&usize| threads.get(**place).is_some_and(|thread| thread.resolved.is_none());
        Exchange {
            with: self.by.clone(),
            is_bot: parties.is_bot(self.by),
            was_asked: parties.was_asked(self.by.id),
            answer: self.answer(fix),
            open_threads: self.threads.iter().filter(is_open).count() as u32,
            fixed_in: fix.map(|push| push.commit.clone()),
            unanswered: self.unanswered,
            praise: self.praise,
        }
    }

    fn answer(&self, fix: Option<&Push>) -> Option<Answer> {
        if self.unanswered.is_some() {
            return None;
        }
        let last = self.last_response?;
        let telling = fix.map_or(last, Response::from);
        Some(Answer { to: self.latest?.mark.clone(), at: last.at, how: telling.how, by: telling.by })
    }
}

#[cfg(test)]
mod tests;
