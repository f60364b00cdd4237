//! The bot's room, who is in it, and a first mention.

use super::chat::unreached;
use super::people::Person;
use super::{Setback, Setup};
use crate::chat::registry::{Purpose, advice};
use crate::chat::{Ability, Listed, Member, Outgoing};
use crate::domain::base::message::{Line, Message};
use crate::domain::base::outcome::Outcome;
use crate::domain::base::provider::{Place, bare_id};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::roster::Audience;
use crate::domain::people::routing::{Addressee, Reachability, Target};
use crate::shared::new_notice_id;

impl Setup {
    /// The rooms to choose from, and the link that adds the bot, if there is one.
    pub async fn rooms(&self) -> Result<(Vec<Listed>, Option<String>), Setback> {
        let chat = self.chat()?;
        Ok((chat.rooms().await.map_err(unreached)?, chat.invitation().await))
    }

    pub async fn choose_room(&mut self, room: &str, audience: Audience) -> Result<(), Setback> {
        let bot = &self.bot()?.0.id;
        if room.trim().is_empty() {
            return Err(Setback::new("No room is chosen.", "choose one, or give its id."));
        }
        // A link to a Matrix room says more than its id.
        let room = if room.contains("matrix.to/") { room.trim().to_owned() } else { bare_id(room) };
        let chat = self.chat()?;
        let joined = chat.join(&room).await.map_err(|error| {
            Setback::new(
                format!("The bot cannot use that room: {error}."),
                (advice(bot.provider).let_in)(bot),
            )
        })?;
        if chat.lacks(&joined.id).await.map_err(unreached)?.contains(&Ability::Post) {
            return Err(Setback::new(
                "The bot may not post in that room.",
                (advice(bot.provider).let_post)(bot),
            ));
        }
        self.draft.room = Some((joined, audience));
        self.save()
    }

    /// Who is in the room, apart from the bot.
    pub async fn members(&self) -> Result<Vec<Member>, Setback> {
        let (room, _) = self.draft.room.as_ref().ok_or_else(Setback::too_soon)?;
        let (bot, mut members) =
            (&self.bot()?.0.id, self.chat()?.members(&room.id).await.map_err(unreached)?);
        members.retain(|member| member.id != *bot);
        Ok(members)
    }

    /// Mentions somebody of the draft, and their Stand, as an ask would. The text says what the receipt proves.
    pub async fn test_mention(&self, login: &str) -> Result<String, Setback> {
        let ((bot, token), (room, _)) =
            (self.bot()?, self.draft.room.as_ref().ok_or_else(Setback::too_soon)?);
        let person =
            self.draft.people.iter().flatten().find(|person| person.login.eq_ignore_ascii_case(login.trim()));
        let ids = person
            .iter()
            .flat_map(|person| [(&person.stand, Addressee::Stand), (&person.id, Addressee::Person)]);
        let targets: Vec<_> =
            ids.filter_map(|(id, addressee)| Some(Target { id: id.clone()?, addressee })).collect();
        if targets.is_empty() {
            return Err(Setback::new(
                "That login has no chat id in the roster.",
                "choose somebody who has one.",
            ));
        }
        let notice = Notice::new(
            new_notice_id(),
            Place::Room(room.id.clone()),
            room.id.clone(),
            Content::Relayed,
            self.time.now(),
        );
        let notice = Notice { targets, ..notice };
        let words =
            "This is a test from Standcall. Reviews will be announced like this. There is nothing to do.";
        let outgoing = Outgoing::of(&notice, Message::saying(Line::of(words)));

        // The service's own key store, so that its device can be read in an encrypted room later.
        let sent =
            self.chat_as(bot.id.provider, &bot.url, token, Purpose::Serve)?.send_alone(&outgoing).await;
        let receipt = sent
            .map_err(|error| Setback::new(format!("The test was not sent: {error}."), error.cause().fix()))?;
        let outcomes: Vec<_> = notice
            .targets
            .iter()
            .map(|Target { id, .. }| (&id.id, notice.judge(&receipt.proof(), Some(id)).0))
            .collect();
        let verdicts: Vec<_> = outcomes.iter().map(|(id, outcome)| format!("{id} is {outcome}")).collect();
        let words = format!("Sent. The mention of {}.", verdicts.join(", and that of "));
        match outcomes.iter().all(|(_, outcome)| *outcome == Outcome::Confirmed) {
            true => Ok(words),
            false => Err(Setback::new(words, "check the id under People, and that they are in the room.")),
        }
    }

    /// Whether outsiders can read the room, and which of these people's ids are not in it.
    pub(super) async fn look_at_room(&self, people: &[Person]) -> Result<Reachability, Setback> {
        let (chat, (Listed { id: room, .. }, _)) =
            (self.chat()?, self.draft.room.as_ref().ok_or_else(Setback::too_soon)?);
        let mut reachability = Reachability { providers: vec![room.provider], ..Reachability::default() };
        if chat.look(room, None).await.map_err(unreached)?.public {
            reachability.public.insert(room.clone());
        }
        for id in people.iter().flat_map(Person::ids) {
            if chat.look(room, Some(id)).await.map_err(unreached)?.absent {
                reachability.absent.insert((room.clone(), id.clone()));
            }
        }
        Ok(reachability)
    }
}
