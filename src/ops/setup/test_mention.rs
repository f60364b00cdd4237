//! A first mention, which goes where an ask would.

use super::{Setback, Setup, Tell};
use crate::chat::registry::{Client, Purpose};
use crate::chat::{ChatError, Outgoing};
use crate::domain::base::message::{Line, Message};
use crate::domain::base::outcome::Outcome;
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::routing::{Addressee, Target};
use crate::shared::new_notice_id;

impl Setup {
    /// Mentions somebody of the draft, and their Stand. The text says what the receipts prove.
    pub async fn test_mention(&self, login: &str) -> Result<String, Setback> {
        let (bot, token) = self.bot()?;
        let (room, _) = self.draft.room.as_ref().ok_or_else(Setback::too_soon)?;
        let mut people = self.draft.people.iter().flatten();
        let Some(person) = people.find(|person| person.login.eq_ignore_ascii_case(login.trim())) else {
            return Err(Setback::new(
                "That login has no chat id in the roster.",
                "choose somebody who has one.",
            ));
        };
        // The service's own key store, so that its device can be read in an encrypted room later.
        let chat = self.chat_as(bot.id.provider, &bot.url, token, Purpose::Serve)?;

        let mut outcomes = Vec::new();
        let mut in_the_room =
            Vec::from_iter(person.stand.clone().map(|id| Target { id, addressee: Addressee::Stand }));
        if let Some(id) = &person.id {
            let target = Target { id: id.clone(), addressee: Addressee::Person };
            if self.draft.telling.tell == Tell::Direct {
                let direct = chat.open_direct(id).await.map_err(not_sent)?;
                outcomes.extend(
                    self.mention(&*chat, Place::Direct(id.clone()), direct.room, vec![target]).await?,
                );
            } else {
                in_the_room.push(target);
            }
        }
        if !in_the_room.is_empty() {
            outcomes.extend(
                self.mention(&*chat, Place::Room(room.id.clone()), room.id.clone(), in_the_room).await?,
            );
        }

        let verdicts: Vec<_> = outcomes.iter().map(|(id, outcome)| format!("{id} is {outcome}")).collect();
        let words = format!("Sent. The mention of {}.", verdicts.join(", and that of "));
        if outcomes.iter().all(|(_, outcome)| *outcome == Outcome::Confirmed) {
            return Ok(words);
        }
        let fix = match self.draft.telling.tell {
            Tell::Direct => {
                "check the id under People. A Stand must be in the room, and on Matrix a person must accept \
                 the bot's invitation to their first direct message."
            }
            Tell::Room => "check the id under People, and that they are in the room.",
        };
        Err(Setback::new(words, fix))
    }

    async fn mention(
        &self,
        chat: &dyn Client,
        place: Place,
        room: RoomId,
        targets: Vec<Target>,
    ) -> Result<Vec<(String, Outcome)>, Setback> {
        let notice = Notice {
            targets,
            ..Notice::new(new_notice_id(), place, room, Content::Relayed, self.time.now())
        };
        let words =
            "This is a test from Standcall. Reviews will be announced like this. There is nothing to do.";
        let outgoing = Outgoing::of(&notice, Message::saying(Line::of(words)));
        let receipt = chat.send_alone(&outgoing).await.map_err(not_sent)?;
        let judged = |Target { id, .. }: &Target| (id.id.clone(), notice.judge(&receipt.proof(), Some(id)).0);
        Ok(notice.targets.iter().map(judged).collect())
    }
}

fn not_sent(error: ChatError) -> Setback {
    Setback::new(format!("The test was not sent: {error}."), error.cause().fix())
}
