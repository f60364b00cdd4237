//! What was said while Standcall was not listening is read from history. What has been obeyed once is not
//! obeyed again, so the stretch that is read may be too long.

use std::time::Duration;

use jiff::Timestamp;

use super::Replies;
use crate::chat::{Chats, Event, Spot};
use crate::domain::base::provider::{Provider, RoomId};
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::shared::Error;
use crate::store::{Lease, Next, Setting};

/// A command that is older is no longer meant.
const LOOK_BACK: Duration = Duration::from_hours(7 * 24);
/// A direct conversation is read if a notice went there this lately.
const CONVERSATIONS: Duration = Duration::from_hours(90 * 24);
const SPOTS_A_RUN: usize = 20;
const AFTER_A_FAILURE: Duration = Duration::from_secs(30);

impl Replies {
    pub async fn catch_up(&self, chats: &Chats, lease: &Lease) -> Result<(), Error> {
        let (context, now) = (self.map.context().await?, self.storage.now());
        // At the very first start, nobody has had anything to answer.
        let heard_until = context.settings.get(Setting::HeardUntil).unwrap_or(now);
        let since = heard_until.clamp(now.earlier(LOOK_BACK), now);

        let mut again = Vec::new();
        for (provider, gap) in chats.gaps.all() {
            let mut unread = self.spots(&context.map, provider, now).await?;
            unread.retain(|spot| !gap.is_read_in(spot));
            let mut again_at = (unread.len() > SPOTS_A_RUN).then_some(now);
            for spot in unread.into_iter().take(SPOTS_A_RUN) {
                match chats.on(provider)?.missed(&spot.0, spot.1.as_ref(), since).await {
                    Ok(said) => {
                        for heard in said {
                            Box::pin(self.hear(chats, provider, Event::Heard(heard))).await?;
                        }
                    }
                    Err(error) if error.passes() => {
                        again_at = Some(now.later(error.wait().max(AFTER_A_FAILURE)));
                        break;
                    }
                    Err(error) => {
                        tracing::warn!(room = %spot.0, %error, "what was said meanwhile cannot be read")
                    }
                }
                gap.note_read(spot);
            }
            match again_at {
                Some(at) => again.push(at),
                None => chats.gaps.close(&gap),
            }
        }
        self.storage.finish(lease, Next::at(again.into_iter().min())).await
    }

    /// Where somebody may have spoken to the bot. Rooms come first, since one call covers a whole room.
    async fn spots(&self, map: &Map, provider: Provider, now: Timestamp) -> Result<Vec<Spot>, Error> {
        let store = &self.storage.store;
        let told_in = store.rooms_told_since(now.earlier(CONVERSATIONS)).await?;
        let directs =
            told_in.iter().filter_map(|id| RoomId::new(provider, id)).filter(|id| map.room(id).is_none());
        let rooms = map.rooms().iter().map(|room| room.id.clone()).filter(|id| id.provider == provider);
        let mut spots: Vec<Spot> = rooms.chain(directs).map(|room| (room, None)).collect();
        for (room, message) in store.messages_of_open_asks().await? {
            spots.extend(RoomId::new(provider, &room).map(|room| (room, Some(message))));
        }
        Ok(spots)
    }
}
