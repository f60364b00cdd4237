//! What a reply or a reaction to a team's card means.

use super::Replies;
use crate::chat::{Heard, Said};
use crate::domain::asks::command::{self, Command, Speaker, Speech};
use crate::domain::base::choice::{About, Action, Choice};
use crate::domain::base::subject::SubjectRef;
use crate::domain::messaging::notice::{Card, Content};
use crate::shared::Error;

impl Replies {
    /// The card that it replies or reacts to.
    pub(super) async fn card_about(&self, heard: &Heard) -> Result<Option<Card>, Error> {
        let Some(message) = &heard.about else { return Ok(None) };
        let notice = self.storage.store.notice_sent_as(&heard.origin.room, message).await?;
        match notice.map(|notice| notice.content) {
            Some(Content::Card(card)) => Ok(Some(card)),
            _ => Ok(None),
        }
    }
}

/// A command under a card is about its pull request. `None` is the team's own talk, which is left alone.
pub(super) fn said_of(card: &Card, said: &Said) -> Option<Speech> {
    let offer = Speech::Press(Action { about: About::Pull(card.pull), choice: Choice::Volunteer });
    match said {
        Said::Press(action) => Some(Speech::Press(action.clone())),
        Said::Reaction(key) => (command::of_reaction(key) == Speech::Tap(Choice::Take)).then_some(offer),
        Said::Text(text) => match command::parse(text, Speaker::Person) {
            Speech::Command(Command::Choose { subject: None, choice: Choice::Take }) => Some(offer),
            Speech::Command(Command::Choose { subject: None, choice }) => {
                let subject = Some(SubjectRef::Pull(card.named.clone()));
                Some(Speech::Command(Command::Choose { subject, choice }))
            }
            Speech::Command(Command::Status(None)) => {
                Some(Speech::Command(Command::Status(Some(SubjectRef::Pull(card.named.clone())))))
            }
            Speech::Words | Speech::Bounce => None,
            speech => Some(speech),
        },
        Said::Visit | Said::Withheld(_) => None,
    }
}
