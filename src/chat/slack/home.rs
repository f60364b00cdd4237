//! The app's Home tab. Opening it is heard as a visit, whose answer becomes the tab.

use std::collections::HashMap;
use std::sync::Mutex;

use secrecy::ExposeSecret;
use serde_json::json;

use super::wire::{chat_id, room_id};
use super::{Slack, blocks};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Heard, Origin, Said};
use crate::domain::base::message::{Entry, Message};
use crate::locks::lock;

/// These stand where other interactions have the address for their answer.
const OPENED: &str = "home";
const PRESSED: &str = "press in home";
/// How many outcomes of presses may wait to be shown.
const OUTCOMES_KEPT: usize = 1000;

/// What came of each person's latest press, until their tab is next drawn.
#[derive(Default)]
pub struct Home(Mutex<HashMap<String, Entry>>);

pub struct Visit<'a> {
    user: &'a str,
    pressed: bool,
}

impl<'a> Visit<'a> {
    pub fn of(origin: &'a Origin) -> Option<Self> {
        let kind = origin.interaction.as_ref()?.expose_secret();
        [OPENED, PRESSED].contains(&kind).then(|| Self { user: &origin.room.id, pressed: kind == PRESSED })
    }
}

/// The tab is no channel, so its owner's id stands in for one.
pub fn heard(user: &str, id: String, press: Option<Said>) -> Heard {
    let kind = if press.is_some() { PRESSED } else { OPENED };
    Heard {
        origin: Origin {
            direct: true,
            interaction: Some(kind.into()),
            ..Origin::new(room_id(user), id.into())
        },
        sender: chat_id(user),
        automated: false,
        about: None,
        addressed: true,
        said: press.unwrap_or(Said::Visit),
    }
}

impl Slack {
    pub(super) async fn show_home(
        &self,
        visit: Visit<'_>,
        message: &Message,
        by: Deadline,
    ) -> Result<(), ChatError> {
        let outcome = {
            let mut outcomes = lock(&self.home.0);
            if visit.pressed {
                if outcomes.len() < OUTCOMES_KEPT {
                    let outcome = message.entries.first().cloned();
                    let outcome = outcome.unwrap_or_else(|| Entry::new(message.headline.clone(), []));
                    outcomes.insert(visit.user.to_owned(), outcome);
                }
                return Ok(());
            }
            outcomes.remove(visit.user)
        };
        let mut message = message.clone();
        message.entries.splice(0..0, outcome);
        let view = json!({ "type": "home", "blocks": blocks::home(&message)? }).to_string();
        self.api.read("views.publish", &[("user_id", visit.user), ("view", &view)], by).await?;
        Ok(())
    }
}
