//! A pull request's card in a team's room: when it gets one, and what that says.

use super::snapshot::Snapshot;
use super::verdict::{State, Verdict};
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::why::Reason;
use crate::domain::base::choice::{About, Action, Choice};
use crate::domain::base::control::{Control, Offer};
use crate::domain::base::ids::{Login, TeamName};
use crate::domain::base::message::{Entry, Line, Mark, Message};
use crate::domain::base::subject::PullKey;
use crate::domain::base::words::{counted, listed};
use crate::domain::people::voice::Voice;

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
    pub fn message(&self, teams: &[&TeamName], voice: &Voice, is_listening: bool) -> Message {
        let verdict = &self.verdict;
        let titled = |before: String, after: &str| {
            let line = Line::of(before).title(&verdict.title, &verdict.url).text(after);
            line.aside(format!("{}#{}", verdict.repo, verdict.number))
        };
        if teams.is_empty() {
            return Message::about(Entry::marked(
                Mark::MovedOn,
                titled(String::new(), " is no longer this team's"),
            ));
        }
        if verdict.state == State::Closed {
            let how = if verdict.merged { " is merged" } else { " is closed" };
            return Message::about(Entry::marked(Mark::Done, titled(String::new(), how)));
        }
        let from = verdict
            .author
            .as_ref()
            .map(|author| format!(", from {}", voice.name(author)))
            .unwrap_or_default();
        let line = titled(format!("For {}{from}: ", listed(teams)), "");
        let mut entry = Entry::new(line, [Line::of(self.facts(voice).join(" · "))]);
        let mut hint = None;
        if self.can_be_taken() && is_listening {
            let offer = Action { about: About::Pull(self.pull), choice: Choice::Volunteer };
            entry.controls.extend(Offer::of("I'll take it", &offer).map(Control::Button));
            hint = Some(Line::default().prose("To review it yourself, react 🙋 or reply `take`."));
        }
        Message { hint, ..Message::about(entry) }
    }

    /// Checks are left out: they change so often that their edits would hold up other messages.
    fn facts(&self, voice: &Voice) -> Vec<String> {
        let verdict = &self.verdict;
        let mut facts = vec![verdict.headline_naming(|logins| voice.names(logins))];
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
