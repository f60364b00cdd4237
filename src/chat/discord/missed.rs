//! What was said while there was no session.

use std::collections::HashSet;

use jiff::Timestamp;

use super::heard::{self, Surroundings};
use super::rest::UNKNOWN_CHANNEL;
use super::wire::Posted;
use super::{Discord, MAX_PAGES, PAGE, channel_of, history, snowflake_at};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Event, Heard};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;

pub async fn read(
    discord: &Discord,
    room: &RoomId,
    thread: Option<&MessageId>,
    since: Timestamp,
) -> Result<Vec<Heard>, ChatError> {
    let by = Deadline::start();
    // Unlike the gateway's, a message from history does not say which server it is in.
    let server = discord.access.channel(&room.id, by).await?.guild_id.map(|id| id.to_string());
    if thread.is_some() && server.is_none() {
        return Ok(Vec::new());
    }
    let (me, own_roles) = (discord.me(by).await?, HashSet::new());
    let surroundings = Surroundings { me, own_roles: &own_roles, rooms: std::slice::from_ref(room) };
    let (mut after, mut said) = (snowflake_at(since), Vec::new());
    for _ in 0..MAX_PAGES {
        let page: Vec<Posted> =
            match discord.rest.get(history(channel_of(room, thread)?, Some(after), PAGE), by).await {
                // Nobody has opened a thread there.
                Err(failure) if failure.code == Some(UNKNOWN_CHANNEL) => break,
                page => page?,
            };
        let is_last = page.len() < usize::from(PAGE);
        after = page.iter().filter_map(|posted| posted.id.as_ref()?.parse().ok()).fold(after, u64::max);
        for posted in page.into_iter().rev() {
            let posted = Posted { guild_id: server.clone(), ..posted };
            let missed_at = posted.at();
            if let Some(Event::Heard(mut heard)) = heard::message(posted, &surroundings) {
                heard.origin.missed_at = missed_at;
                said.push(heard);
            }
        }
        if is_last {
            break;
        }
    }
    Ok(said)
}
