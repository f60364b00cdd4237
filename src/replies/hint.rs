//! What was meant for Standcall, and was kept from it by the provider.

use super::Replies;
use crate::chat::{Chats, Heard};
use crate::domain::base::message::{Line, Message};
use crate::shared::{Context, Error};
use crate::store;

impl Replies {
    /// Tells a person how to be heard, once for each notice or room.
    pub(super) async fn hint(
        &self,
        chats: &Chats,
        context: &Context,
        heard: &Heard,
        how: &'static str,
    ) -> Result<(), Error> {
        let origin = &heard.origin;
        let is_person = context.map.speaker(&heard.sender).is_some_and(|speaker| speaker.person().is_some());
        if heard.automated || !is_person || context.is_paused() || self.policies.is_all_a_dry_run() {
            return Ok(());
        }
        let notice = match &heard.about {
            Some(message) => self.storage.store.notice_sent_as(&origin.room, message).await?,
            None => None,
        };
        let about = match notice.filter(|notice| !notice.lines().is_empty()) {
            Some(notice) => notice.id.to_string(),
            None if heard.addressed => origin.room.to_string(),
            None => return Ok(()),
        };
        let mut changes = self.storage.changes();
        changes.hear_once(&format!("hinted {} {about}", heard.sender));
        match self.storage.store.commit(changes).await {
            Err(store::Error::AlreadyHeard) => return Ok(()),
            committed => committed?,
        }
        Ok(chats
            .on(origin.room.provider)?
            .answer(origin, &Message::saying(Line::default().prose(how)))
            .await?)
    }
}
