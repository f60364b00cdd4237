//! The bots that review before people do.

use jiff::Timestamp;

use super::remarks::{Kind, Mark, Remark};
use super::responses::Responses;
use super::setting::{Parties, stem};
use crate::domain::base::account::Account;
use crate::domain::base::ids::Login;
use crate::domain::review::comments::Place;

/// The account that reviews as "Copilot".
const COPILOT: &str = "copilot-pull-request-reviewer";

/// Only its first review counts, so a bot that reviews every push holds nobody back twice.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewBot {
    /// As the policy has it.
    pub name: Login,
    pub account: Option<Account>,
    pub reviewed: Option<Mark>,
    /// The threads of that review which the author has not answered.
    pub unanswered: u32,
    /// When it had reviewed, and all of those were answered.
    pub done_at: Option<Timestamp>,
}

impl ReviewBot {
    pub(super) fn of(name: &Login, parties: &Parties) -> Self {
        let pull = parties.pull;
        let Some(review) = pull.reviews.iter().find(|review| goes_by(&review.by, name)) else {
            return Self { name: name.clone(), account: None, reviewed: None, unanswered: 0, done_at: None };
        };
        let mark = Mark::of_review(review);
        let mut responses = Responses::of(parties);
        let mut unanswered = 0;
        let mut last_answer_at = review.at;
        for comment in &pull.conversation.comments {
            let Place::Thread(thread) = comment.place else { continue };
            if comment.id != mark.id || !comment.shape.has_substance() {
                continue;
            }
            let remark = Remark {
                by: &review.by,
                mark: mark.clone(),
                kind: Kind::InThread(thread),
                seen: review.commit.as_ref(),
                calls_for_ping: true,
            };
            match responses.first_to(&remark) {
                Some(response) => last_answer_at = last_answer_at.max(response.at),
                None => unanswered += 1,
            }
        }
        Self {
            name: name.clone(),
            account: Some(review.by.clone()),
            reviewed: Some(mark),
            unanswered,
            done_at: (unanswered == 0).then_some(last_answer_at),
        }
    }
}

fn goes_by(account: &Account, name: &Login) -> bool {
    let login = stem(&account.login);
    let name = stem(name);
    login == name || (account.bot && login == COPILOT && name == "copilot")
}
