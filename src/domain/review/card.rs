//! A pull request's card in a team's room: when it gets one, and what that says.

use super::snapshot::Snapshot;
use super::verdict::{State, Verdict};
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::why::Reason;
use crate::domain::base::choice::{About, Action, Choice};
use crate::domain::base::ids::{Login, TeamName};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::subject::PullKey;
use crate::domain::base::words::counted;

/// Whether a pull request that was open already has moved enough to get a card now. A change to the roster or the
/// policy is not enough, nor is a label or a comment, since any of those can touch a whole backlog at once.
pub fn has_moved(before: &Snapshot, was: State, now: &Snapshot) -> bool {
    let is_changed_on_github = before.updated_at != now.updated_at;
    let is_put_up_for_review = is_changed_on_github && !was.has_holders();
    is_put_up_for_review
        || before.head != now.head
        || before.reviews.len() < now.reviews.len()
        || before.requests.len() < now.requests.len()
}

/// How a pull request stands, as far as its card shows that.
pub struct Showing {
    pub pull: PullKey,
    pub verdict: Verdict,
    volunteers: Vec<Login>,
}

impl Showing {
    pub fn new(pull: PullKey, verdict: Verdict, instructions: &[Instruction]) -> Self {
        let volunteers = instructions.iter().filter_map(Instruction::volunteer);
        Self { pull, verdict, volunteers: volunteers.map(|volunteer| volunteer.login.clone()).collect() }
    }

    /// `teams` are those in the room whose pull request it is.
    pub fn message(&self, teams: &[&TeamName]) -> Message {
        let verdict = &self.verdict;
        let line = Line::of(format!("{}#{} \"", verdict.repo, verdict.number))
            .outside(&verdict.title)
            .text("\" ")
            .link(&verdict.url);
        if teams.is_empty() {
            let entries = vec![Entry { line, ..Entry::default() }];
            return Message { entries, ..Message::saying(Line::of("This is no longer this team's")) };
        }
        let teams: Vec<_> = teams.iter().map(|team| team.as_str()).collect();
        let from = verdict.author.as_ref().map(|author| format!(", from {author}")).unwrap_or_default();
        let offer = Action { about: About::Pull(self.pull), choice: Choice::Volunteer };
        let entry = Entry {
            line,
            details: vec![Line::of(self.facts().join(" · "))],
            done: verdict.merged,
            actions: if self.can_be_taken() { vec![offer] } else { Vec::new() },
        };
        let headline = Line::of(format!("For {}{from}", teams.join(" and ")));
        Message { entries: vec![entry], ..Message::saying(headline) }
    }

    /// Checks are left out: they change so often that their edits would hold up other messages.
    fn facts(&self) -> Vec<String> {
        let verdict = &self.verdict;
        let mut facts = vec![verdict.headline()];
        if !verdict.state.has_holders() {
            return facts;
        }
        if self.can_be_taken() {
            facts.push("free to take".to_owned());
        }
        let approvals = &verdict.approvals;
        facts.push(format!("{} of {}", approvals.fresh, counted(approvals.required, "approval")));
        facts.push(format!("+{} −{}", verdict.cost.additions, verdict.cost.deletions));
        facts
    }

    /// It lacks a reviewer, or has one who has neither begun nor offered.
    fn can_be_taken(&self) -> bool {
        let verdict = &self.verdict;
        let has_an_unbegun_review = verdict.holders.iter().any(|holder| match holder.reason {
            Reason::Solicited => !self.volunteers.contains(&holder.login),
            // A request stands until it is removed on GitHub, so one volunteer beside it is enough.
            Reason::ReviewRequested => self.volunteers.is_empty(),
            _ => false,
        });
        verdict.state == State::Waiting && (verdict.vacancies > 0 || has_an_unbegun_review)
    }
}

/// In place of a card whose room may no longer hear of its pull request.
pub fn withheld() -> Message {
    Message::saying(Line::of("A pull request in a private repository"))
}
