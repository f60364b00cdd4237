//! The bots' tokens, what they may do in each room, and who is there.

use futures_util::{StreamExt, stream};

use super::{AT_ONCE, Notes};
use crate::chat::registry::{self, Advice, Ailment, Purpose, advice};
use crate::chat::{Ability, Chat, ChatError};
use crate::clock::Time;
use crate::config::Config;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::{ChatId, Provider};
use crate::domain::people::map::{Map, eligible};
use crate::domain::people::roster::{Audience, Reach, Room};
use crate::domain::people::routing::Reachability;

/// Returns what was seen, for routing to be tried on.
pub async fn check(config: &Config, map: &Map, time: &Time, notes: &mut Notes) -> Reachability {
    let mut reachability = Reachability::default();
    for (on, client) in registry::clients(&config.chat(), Purpose::Inspect, time) {
        provider(&*client, on, map, &mut reachability, notes).await;
        for Ailment { problem, fix } in client.ailments(&config.data_dir).await {
            notes.warn(problem, fix);
        }
    }
    if reachability.providers.is_empty() {
        notes.fail(
            "No chat is configured, so nobody can be told.",
            "add [matrix], [discord] or [slack] to the configuration.",
        );
    }
    for room in map.rooms().iter().filter(|room| !reachability.providers.contains(&room.id.provider)) {
        let (name, provider) = (&room.name, room.id.provider);
        let detail = format!("The room {name} is on {provider}, which is not configured.");
        notes.warn(detail, format!("add [{provider}] to the configuration, or remove the room."));
    }
    reachability
}

async fn provider(
    chat: &dyn Chat,
    provider: Provider,
    map: &Map,
    reachability: &mut Reachability,
    notes: &mut Notes,
) {
    // Even with a bad token, so that one fault is not reported again for every person.
    reachability.providers.push(provider);
    let (name, Advice { token_key, address_key, let_in, .. }) = (provider.title(), advice(provider));
    let bot = match chat.whoami().await {
        Ok(bot) => bot,
        Err(error) => {
            let fix = match error {
                ChatError::Unauthorized | ChatError::Rejected(_) => {
                    format!("set {provider}.{token_key} to a working token.")
                }
                ChatError::RateLimited(_) => "run this again in a minute.".to_owned(),
                _ => format!("check {provider}.{address_key}, and that this machine can reach it."),
            };
            return notes.fail(format!("{name}: {error}."), fix);
        }
    };
    notes.ok(format!("{name} accepts the token of {}.", bot.id));
    for room in map.rooms().iter().filter(|room| room.id.provider == provider) {
        if let Err(error) = inspect(chat, &bot, room, map, reachability, notes).await {
            let fix = match &error {
                _ if matches!(error.cause(), Cause::Forbidden | Cause::Rejected) => let_in(&bot),
                ChatError::Forbidden(_) | ChatError::RateLimited(_) => {
                    error.cause().fix_on(provider).to_owned()
                }
                _ => "run this again in a minute.".to_owned(),
            };
            notes.fail(format!("The room {} cannot be looked at: {error}.", room.name), fix);
        }
    }
}

async fn inspect(
    chat: &dyn Chat,
    bot: &ChatId,
    room: &Room,
    map: &Map,
    reachability: &mut Reachability,
    notes: &mut Notes,
) -> Result<(), ChatError> {
    let name = &room.name;
    let (sight, lacks) = (chat.look(&room.id, None).await?, chat.lacks(&room.id).await?);
    if lacks.contains(&Ability::Post) {
        let fix = (advice(room.id.provider).let_post)(bot);
        notes.fail(format!("The bot may not post in the room {name}."), fix);
    } else {
        notes.ok(format!("The bot may post in the room {name}."));
    }
    if lacks.contains(&Ability::ReadHistory) {
        let detail = format!(
            "The bot may not read the history of the room {name}, so a send that times out stays unknown."
        );
        notes.warn(detail, advice(room.id.provider).let_read_history);
    }
    if sight.public {
        reachability.public.insert(room.id.clone());
        if room.audience == Audience::Internal {
            notes.warn(
                format!(
                    "The room {name} is called internal, but {}, so it hears of no private repository.",
                    room.id.provider.openness()
                ),
                "close the room to outsiders, or set its audience to \"mixed\".",
            );
        }
    }

    let reach = Reach::Room(name.clone());
    let listed =
        map.entities().iter().filter(|entity| eligible(entity).is_ok() && entity.reach.contains(&reach));
    let ids: Vec<_> =
        listed.filter_map(|entity| Some((&entity.name, entity.chat_id(room.id.provider)?))).collect();
    let looks: Vec<_> = ids.iter().map(|(_, id)| chat.look(&room.id, Some(id))).collect();
    let mut sights = stream::iter(looks).buffered(AT_ONCE).zip(stream::iter(&ids));
    while let Some((sight, (who, id))) = sights.next().await {
        let sight = sight?;
        if sight.absent {
            reachability.absent.insert((room.id.clone(), (*id).clone()));
        }
        if sight.deactivated {
            let provider = room.id.provider.title();
            notes.warn(format!("{who}'s account on {provider} is deactivated."), Cause::Deactivated.fix());
        } else if sight.absent {
            let fix = format!("invite {}, or take the room out of their reach.", id.id);
            notes.warn(format!("{who} is not in the room {name}."), fix);
        }
    }
    Ok(())
}
