//! What answers a remark.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;

use super::remarks::Remark;
use super::setting::Parties;
use crate::domain::base::ids::UserId;
use crate::domain::review::comments::{Comment, Place, Shape};
use crate::domain::review::pushes::Push;
use crate::domain::review::snapshot::{ReviewKind, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    Code,
    Comment,
    /// Their review was requested again.
    Request,
    Resolved,
    /// They closed their own thread with praise or thanks, or have approved since.
    Withdrawn,
    /// The author said `not mine`.
    HandedBack,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Response {
    pub at: Timestamp,
    pub how: How,
    pub by: Option<UserId>,
}

impl From<&Push> for Response {
    fn from(push: &Push) -> Self {
        Self { at: push.at, how: How::Code, by: push.by.as_ref().map(|by| by.id) }
    }
}

/// Which remarks a response is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    Everything,
    Person(UserId),
    Thread(usize),
    PersonInThread(UserId, usize),
    PersonOutsideThreads(UserId),
}

pub(super) struct Responses<'a> {
    pull: &'a Snapshot,
    /// Each oldest first. What is too old for one remark is dropped, since it is too old for the next.
    queues: HashMap<Reach, VecDeque<Response>>,
    /// A bot's push answers nothing, unless it is the bot's own pull request.
    pushes: Vec<&'a Push>,
}

impl<'a> Responses<'a> {
    pub fn of(parties: &Parties<'a>) -> Self {
        let pull = parties.pull;
        let mut all = Vec::new();
        for comment in &pull.conversation.comments {
            let how = match comment.shape {
                _ if !parties.is_authors_side(comment.by.id) => How::Withdrawn,
                Shape::NotMine => How::HandedBack,
                _ => How::Comment,
            };
            for reach in reach_of(parties, comment) {
                all.push((reach, Response { at: comment.at, how, by: Some(comment.by.id) }));
            }
        }
        for (account, at) in pull.requests_of_accounts() {
            if !was_taken_back_from_a_blocker(pull, account.id, at) {
                all.push((Reach::Person(account.id), Response { at, how: How::Request, by: None }));
            }
        }
        for approval in pull.reviews.iter().filter(|review| review.kind.was_approval()) {
            let response = Response { at: approval.at, how: How::Withdrawn, by: Some(approval.by.id) };
            all.push((Reach::PersonOutsideThreads(approval.by.id), response));
        }
        for hand_back in parties.setting.handed_back {
            if !hand_back.as_reviewer {
                let response = Response { at: hand_back.at, how: How::HandedBack, by: Some(hand_back.by.id) };
                all.push((Reach::Everything, response));
            }
        }
        all.sort_by_key(|(_, response)| response.at);

        let mut queues: HashMap<_, VecDeque<_>> = HashMap::new();
        for (reach, response) in all {
            queues.entry(reach).or_default().push_back(response);
        }
        let can_answer =
            |push: &&Push| push.by.as_ref().is_none_or(|by| parties.is_author(by.id) || !parties.is_bot(by));
        Self { pull, queues, pushes: pull.pushes.iter().filter(can_answer).collect() }
    }

    /// Remarks must be asked about from the oldest.
    pub fn first_to(&mut self, remark: &Remark) -> Option<Response> {
        let mut found = vec![
            self.change_after(remark).map(Response::from),
            self.next(Reach::Everything, remark),
            self.next(Reach::Person(remark.by.id), remark),
        ];
        if let Some(thread) = remark.thread() {
            found.push(self.next(Reach::Thread(thread), remark));
            found.push(self.next(Reach::PersonInThread(remark.by.id, thread), remark));
            found.push(self.resolution(thread, remark));
        } else {
            found.push(self.next(Reach::PersonOutsideThreads(remark.by.id), remark));
        }
        found.into_iter().flatten().min_by_key(|response| response.at)
    }

    /// The first push after it that changed the code, as long as the code is still not what it was.
    pub fn change_after(&self, remark: &Remark) -> Option<&'a Push> {
        if !self.pull.changed_since(remark.seen) {
            return None;
        }
        let answers = |push: &&Push| push.at > remark.mark.at && self.pull.differs(remark.seen, &push.commit);
        self.pushes.iter().copied().find(answers)
    }

    pub fn last_change(&self) -> Option<&'a Push> {
        let changes_code = |push: &&Push| {
            let before = self.pull.pushes.iter().take_while(|other| other != push).last();
            self.pull.differs(before.map(|before| &before.commit), &push.commit)
        };
        self.pushes.iter().copied().rfind(changes_code)
    }

    fn next(&mut self, reach: Reach, remark: &Remark) -> Option<Response> {
        let queue = self.queues.get_mut(&reach)?;
        while queue.front()?.at <= remark.mark.at {
            queue.pop_front();
        }
        queue.front().copied()
    }

    /// What is written in a thread after it was resolved still needs its answer.
    fn resolution(&self, thread: usize, remark: &Remark) -> Option<Response> {
        let resolved = self.pull.conversation.threads.get(thread)?.resolved.as_ref()?;
        if resolved.at < remark.mark.at {
            return None;
        }
        Some(Response { at: resolved.at, how: How::Resolved, by: resolved.by.as_ref().map(|by| by.id) })
    }
}

/// Anybody else is let off by a removal. A block stands, and waits for an answer again.
fn was_taken_back_from_a_blocker(pull: &Snapshot, user: UserId, requested_at: Timestamp) -> bool {
    if pull.pending_accounts().any(|(account, _)| account.id == user) {
        return false;
    }
    let mut theirs = pull.reviews.iter().filter(|review| review.by.id == user);
    if theirs.clone().any(|review| review.at >= requested_at) {
        return false;
    }
    let decisive = theirs.rfind(|review| review.kind != ReviewKind::Commented);
    decisive.is_some_and(|review| review.kind == ReviewKind::ChangesRequested)
}

fn reach_of(parties: &Parties, comment: &Comment) -> Vec<Reach> {
    if !parties.is_authors_side(comment.by.id) {
        return match (comment.place, comment.shape) {
            (Place::Thread(thread), Shape::Praise) => vec![Reach::PersonInThread(comment.by.id, thread)],
            _ => Vec::new(),
        };
    }
    if comment.shape == Shape::NotMine {
        return vec![Reach::Everything];
    }
    if !comment.shape.is_speech() {
        return Vec::new();
    }
    if let Place::Thread(thread) = comment.place {
        return vec![Reach::Thread(thread)];
    }
    if comment.to.is_empty() && !comment.is_addressed {
        return vec![Reach::Everything];
    }
    comment.to.iter().copied().map(Reach::Person).collect()
}
