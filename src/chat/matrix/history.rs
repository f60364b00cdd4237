//! Looks through the bot's own messages for one whose reply, or whose record, was lost.

use jiff::Timestamp;
use matrix_sdk::Room;
use matrix_sdk::room::MessagesOptions;
use matrix_sdk::ruma::uint;

use super::content::NOTICE_KEY;
use super::errors::reading;
use super::heard::Wire;
use crate::chat::{CLOCK_SKEW, ChatError};
use crate::domain::base::ids::{MessageId, NoticeId};
use crate::domain::base::time::Later;

const MAX_PAGES: usize = 20;

pub async fn find(room: &Room, notice: &NoticeId, since: Timestamp) -> Result<Option<MessageId>, ChatError> {
    let me = room.own_user_id();
    let earliest = since.earlier(CLOCK_SKEW).as_millisecond();
    let mut from = None;
    let mut doubtful = false;
    for _ in 0..MAX_PAGES {
        let mut options = MessagesOptions::backward().from(from.as_deref());
        options.limit = uint!(100);
        options.filter.senders = Some(vec![me.to_owned()]);
        let page = room.messages(options).await.map_err(reading)?;
        let mut reached_start = page.end.is_none();
        for event in page.chunk.iter().map(Wire::of).filter(|event| event.sender == me.as_str()) {
            let transaction = &event.unsigned["transaction_id"];
            if event.content[NOTICE_KEY] == notice.as_str() || transaction == notice.as_str() {
                return Ok(Some(event.event_id.into()));
            }
            let is_illegible = event.is_undecrypted() || !event.unsigned["redacted_because"].is_null();
            if event.origin_server_ts < earliest {
                reached_start = true;
            } else if is_illegible && transaction.is_null() {
                doubtful = true;
            }
        }
        match (reached_start, doubtful) {
            (true, false) => return Ok(None),
            (true, true) => break,
            (false, _) => from = page.end,
        }
    }
    Err(ChatError::HistoryUnreadable)
}

/// Newest first, with their edits.
pub async fn own_since(room: &Room, since: Timestamp) -> Result<Vec<Wire>, ChatError> {
    let me = room.own_user_id();
    let mut from = None;
    let mut events = Vec::new();
    for _ in 0..MAX_PAGES {
        let mut options = MessagesOptions::backward().from(from.as_deref());
        options.limit = uint!(100);
        options.filter.senders = Some(vec![me.to_owned()]);
        let page = room.messages(options).await.map_err(reading)?;
        events.extend(page.chunk.iter().map(Wire::of).filter(|event| event.sender == me.as_str()));
        let is_far_enough =
            events.last().is_some_and(|event| event.origin_server_ts < since.as_millisecond());
        if is_far_enough || page.end.is_none() {
            // A message that was deleted says nothing any more.
            events.retain(|event| event.unsigned["redacted_because"].is_null());
            return Ok(events);
        }
        from = page.end;
    }
    Err(ChatError::HistoryUnreadable)
}
