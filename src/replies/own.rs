//! What is a person's own: their help, their settings, their link to the pages, and Slack's Home.

use super::Replies;
use super::commands::{Answer, Exchange, saying};
use crate::asks::Reply;
use crate::chat::Origin;
use crate::domain::asks::answer::Declined;
use crate::domain::asks::command::help::{self, Asker};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::provider::Place;
use crate::domain::messaging::settings;
use crate::domain::people::preferences::Preference;
use crate::shared::Error;

/// Of their queue and of their pull requests, so that the settings below still have room.
const IN_HOME: usize = 20;
const NO_ADDRESS: &str =
    "The pages have no public address, so I have no link to send. An operator can set one.";
const NO_DIRECT: &str = "I could not send you a direct message, and the link must not go anywhere else.";

impl Exchange<'_> {
    pub(super) fn settings(&self) -> Message {
        match self.speaker.person() {
            Some(_) if !self.is_seen_only_by_them() => saying(
                "Your settings are for your eyes. Say `settings` to me in a direct message, or as a slash command.",
            ),
            Some(person) => settings::message(&self.context.map, self.speaker, person),
            None => saying(Declined::NotAPerson),
        }
    }

    fn is_seen_only_by_them(&self) -> bool {
        self.heard.origin.direct || self.heard.origin.interaction.is_some()
    }
}

impl Replies {
    pub(super) async fn help(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let queue = self.asks.queue_of(exchange.actor.holder_ids()).await?;
        Ok(help::message(&Asker {
            is_person: exchange.speaker.person().is_some(),
            is_operator: exchange.actor.is_operator(),
            has_a_stand: exchange.context.map.stand_of(exchange.speaker).is_ok(),
            can_sign_in: self.links.to("/").is_some(),
            holds: queue.iter().map(|record| &record.ask).collect(),
        }))
    }

    pub(super) async fn set(&self, exchange: &mut Exchange<'_>, wish: Preference) -> Result<Reply, Error> {
        let (heard, map) = (exchange.heard, &exchange.context.map);
        let said_in = if heard.origin.direct {
            Place::Direct(heard.sender.clone())
        } else {
            Place::Room(heard.origin.room.clone())
        };
        self.asks
            .change_preferences(&mut exchange.changes, map, exchange.actor, vec![wish], Some(&said_in))
            .await
    }

    pub(super) async fn show_home(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let mut parts =
            [self.show_queue(exchange).await?, self.show_own_pulls(exchange).await?, exchange.settings()];
        let mut entries = Vec::new();
        for part in &mut parts {
            if part.entries.len() > IN_HOME {
                let left_out = part.entries.split_off(IN_HOME).len();
                part.entries.push(Entry::new(Line::of(format!("… and {left_out} more")), []));
            }
            let heading = Some(part.headline.plain());
            match part.entries.first_mut() {
                Some(first) => first.heading = heading,
                None => part.entries.push(Entry { heading, ..Entry::default() }),
            }
            entries.append(&mut part.entries);
        }
        Ok(Message { entries, ..Message::default() })
    }

    /// The link is a secret, so it goes only where nobody else reads.
    pub(super) async fn send_sign_in_link(&self, exchange: &mut Exchange<'_>) -> Result<Answer, Error> {
        if exchange.speaker.person().is_none() {
            return Ok(Answer::Words(saying(Declined::NotAPerson)));
        }
        let (heard, chats) = (exchange.heard, exchange.chats);
        let mut origin = None;
        if heard.origin.interaction.is_none() {
            // A conversation that somebody else has joined is checked like any other.
            let Ok(Some(room)) = chats.direct(&heard.sender).await else {
                return Ok(Answer::Words(saying(NO_DIRECT)));
            };
            origin = Some(Origin { direct: true, ..Origin::new(room, heard.origin.id.clone()) });
        }
        let Some(address) =
            self.people.sign_in_link(&mut exchange.changes, &heard.sender, &exchange.speaker.name)
        else {
            return Ok(Answer::Words(saying(NO_ADDRESS)));
        };
        let link = Line::default()
            .labelled("Sign in to Standcall", address)
            .aside("It works once, for ten minutes.");
        Ok(match origin {
            Some(origin) => Answer::Elsewhere(Box::new(origin), Message::saying(link)),
            None => Answer::Words(Message::saying(link)),
        })
    }
}
