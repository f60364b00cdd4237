//! What people do on GitHub, and what they know of a pull request without Standcall.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::reading::Step;
use crate::support::github::pr::Pr;
use crate::support::world::World;

const HOLD: &str = "do-not-merge/hold";

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Member,
    Outsider,
    Bot,
}

#[derive(Clone, Copy, PartialEq)]
enum Remark {
    /// A plain statement, which may need nothing.
    Aside,
    /// A question or a change request.
    Demand,
    InThread(usize),
}

pub struct Known {
    pub pr: Pr,
    pub author: String,
    pub kind: Author,
    pub is_open: bool,
    pub is_red: bool,
    pub is_held: bool,
    was_approved: bool,
    /// Its author has answered the comments that came with its approval, and so knows that it can merge.
    pub has_its_nits_answered: bool,
    pub parked_until: Option<Timestamp>,
    /// When each person last reviewed it. An older alert is about something else, unless it is about another's block.
    pub reviewed_at: HashMap<String, Timestamp>,
    /// Each with its writer.
    unanswered: Vec<(String, Remark)>,
    /// Those who have had their say, and have had no answer, new code or request since.
    have_acted: HashSet<String>,
    /// Those who have been told to review it.
    pub were_asked: HashSet<String>,
}

impl Known {
    pub fn new(pr: Pr, kind: Author) -> Self {
        Self {
            author: pr.author(),
            pr,
            kind,
            is_open: true,
            is_red: false,
            is_held: false,
            was_approved: false,
            has_its_nits_answered: false,
            parked_until: None,
            reviewed_at: HashMap::new(),
            unanswered: Vec::new(),
            have_acted: HashSet::new(),
            were_asked: HashSet::new(),
        }
    }

    pub fn is_parked(&self, now: Timestamp) -> bool {
        self.parked_until.is_some_and(|until| now < until)
    }

    pub fn is_with_author(&self) -> bool {
        self.is_red || !self.unanswered.is_empty()
    }

    /// All that its author has to answer may need no answer, and any red check can wait until a hold is over.
    pub fn has_only_asides(&self) -> bool {
        let needs_a_fix = self.is_red && !self.is_held;
        !self.unanswered.is_empty() && !needs_a_fix && !self.wants_an_answer()
    }

    /// Its review is over, and even a red check can wait until the hold is.
    /// An aside waits too, if its author is not there to be told.
    pub fn waits_on_hold(&self, author_is_away: bool) -> bool {
        let is_answered = self.unanswered.is_empty() || (author_is_away && self.has_only_asides());
        self.is_held && self.was_approved && is_answered
    }

    pub fn must_not_merge(&self) -> bool {
        self.is_held || self.is_red || self.wants_an_answer()
    }

    /// Whether they have done what this step wanted of them.
    pub fn has_done(&self, login: &str, step: Step) -> bool {
        match step {
            Step::Review => self.have_acted.contains(login),
            Step::Answer => self.unanswered.is_empty(),
            Step::Fix => !self.is_red,
            Step::Merge | Step::FindReviewer | Step::Unblock | Step::Decide => !self.is_open,
        }
    }

    fn wants_an_answer(&self) -> bool {
        self.unanswered.iter().any(|(_, remark)| *remark != Remark::Aside)
    }

    pub async fn approve(&mut self, login: &str, nits: usize) {
        self.pr.approve_with_threads(login, nits).await;
        self.was_approved = true;
        self.have_acted.insert(login.to_owned());
        self.unanswered.retain(|(by, remark)| by != login || matches!(remark, Remark::InThread(_)));
        self.note_threads(login, nits);
    }

    pub async fn block(&mut self, login: &str) {
        self.pr.block(login).await;
        self.note(login, Remark::Demand);
    }

    pub async fn comment_on_lines(&mut self, login: &str) {
        self.pr.review_with_threads(login, "COMMENTED", &["Why this order?", "This can be empty."]).await;
        self.note_threads(login, 2);
    }

    pub async fn ask(&mut self, login: &str) {
        self.pr.say(login, "Does the old client cope with this?").await;
        self.note(login, Remark::Demand);
    }

    pub async fn mention_in_passing(&mut self, login: &str) {
        self.pr.say(login, "We had the same trouble in billing.").await;
        self.unanswered.push((login.to_owned(), Remark::Aside));
        // Somebody who is asked only afterwards still has their review to give.
        if self.were_asked.contains(login) {
            self.have_acted.insert(login.to_owned());
        }
    }

    pub async fn request(&mut self, login: &str) {
        self.pr.request(login).await;
        self.have_acted.remove(login);
        self.unanswered.retain(|(by, _)| by != login);
    }

    pub async fn set_hold(&mut self, is_held: bool) {
        if is_held {
            self.pr.label(HOLD).await;
        } else {
            self.pr.unlabel(HOLD).await;
        }
        self.is_held = is_held;
    }

    /// They end after the head has been read, so that a seed repeats.
    pub async fn run_checks(&mut self, world: &World, is_red: bool) {
        world.idle().await;
        self.pr.required_check("tests", if is_red { "FAILURE" } else { "SUCCESS" }).await;
        self.is_red = is_red;
    }

    pub async fn push(&mut self, world: &World) {
        self.pr.push().await;
        self.run_checks(world, false).await;
        self.note_answer();
        self.have_acted.clear();
    }

    /// In each thread, and in a plain comment if anything was said outside them.
    pub async fn reply(&mut self) {
        const ANSWER: &str = "It is meant that way.";
        let mut is_all_in_threads = true;
        for (_, remark) in &self.unanswered {
            match remark {
                Remark::InThread(thread) => self.pr.reply_in(*thread, &self.author, ANSWER).await,
                Remark::Aside | Remark::Demand => is_all_in_threads = false,
            }
        }
        if !is_all_in_threads {
            self.pr.say(&self.author, ANSWER).await;
        }
        self.note_answer();
    }

    fn note(&mut self, login: &str, remark: Remark) {
        self.unanswered.push((login.to_owned(), remark));
        self.have_acted.insert(login.to_owned());
    }

    fn note_threads(&mut self, login: &str, count: usize) {
        let threads = self.pr.with(|pull| pull.threads.len());
        for thread in threads - count..threads {
            self.note(login, Remark::InThread(thread));
        }
    }

    fn note_answer(&mut self) {
        self.has_its_nits_answered = self.was_approved && !self.unanswered.is_empty();
        for (login, _) in self.unanswered.drain(..) {
            self.have_acted.remove(&login);
        }
    }
}
