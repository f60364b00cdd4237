//! The bot's room, and who is in it.

use super::chat::{refused, unreached};
use super::people::Person;
use super::{Setback, Setup, Telling};
use crate::chat::registry::advice;
use crate::chat::{Ability, Listed, Member};
use crate::domain::base::provider::bare_id;
use crate::domain::people::roster::Audience;
use crate::domain::people::routing::Reachability;
use crate::shared::quoted;

impl Setup {
    /// The rooms to choose from, and the link that adds the bot, if there is one.
    pub async fn rooms(&self) -> Result<(Vec<Listed>, Option<String>), Setback> {
        let chat = self.chat()?;
        Ok((chat.rooms().await.map_err(unreached)?, chat.invitation().await))
    }

    pub async fn choose_room(
        &mut self,
        room: &str,
        audience: Audience,
        telling: Telling,
    ) -> Result<(), Setback> {
        let bot = &self.bot()?.0.id;
        if room.trim().is_empty() {
            return Err(Setback::new("No room is chosen.", "choose one, or give its id."));
        }
        let (room, chat) = (self.id_of(room.trim()).await?, self.chat()?);
        let joined = chat.join(&room).await.map_err(|error| {
            let problem = format!("The bot cannot use that room: {error}.");
            refused(error, problem, &(advice(bot.provider).let_in)(bot))
        })?;
        if chat.lacks(&joined.id).await.map_err(unreached)?.contains(&Ability::Post) {
            return Err(Setback::new(
                "The bot may not post in that room.",
                (advice(bot.provider).let_post)(bot),
            ));
        }
        self.draft.room = Some((joined, audience));
        self.draft.telling = telling;
        self.save()
    }

    /// A room is given by its id, its link, its alias on Matrix, or the name that it is listed under.
    async fn id_of(&self, typed: &str) -> Result<String, Setback> {
        // A link to a Matrix room says more than its id.
        if typed.contains("matrix.to/") {
            return Ok(typed.to_owned());
        }
        let is_a_name = typed.starts_with('#') && !typed.contains(':');
        let wanted = typed.trim_start_matches('#').to_lowercase();
        let is_called_that = |room: &&Listed| {
            let name = room.name.as_ref().map(|name| name.line(200).to_lowercase()).unwrap_or_default();
            // Discord's channels are listed with their server.
            let rest = name.trim_start_matches('#').strip_prefix(&wanted);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" in "))
        };
        let listed = match self.chat()?.rooms().await {
            Err(error) if is_a_name => return Err(unreached(error)),
            listed => listed.unwrap_or_default(),
        };
        match listed.iter().filter(is_called_that).collect::<Vec<_>>()[..] {
            [room] => Ok(room.id.id.clone()),
            [] if !is_a_name => Ok(bare_id(typed)),
            [] => Err(Setback::new(
                format!("The bot sees no room called {}.", quoted(typed)),
                "add the bot to it first, or give its id.",
            )),
            _ => Err(Setback::new(
                format!("Several rooms are called {}.", quoted(typed)),
                "choose one from the list, or give its id.",
            )),
        }
    }

    /// Who is in the room, apart from the bot.
    pub async fn members(&self) -> Result<Vec<Member>, Setback> {
        let (room, _) = self.draft.room.as_ref().ok_or_else(Setback::too_soon)?;
        let (bot, mut members) =
            (&self.bot()?.0.id, self.chat()?.members(&room.id).await.map_err(unreached)?);
        members.retain(|member| member.id != *bot);
        Ok(members)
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
