//! What was said while nothing listened. Slack offers an event for only five minutes.

use jiff::Timestamp;

use super::{MAX_PAGES, Slack, heard};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Heard};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;

pub async fn read(
    slack: &Slack,
    room: &RoomId,
    thread: Option<&MessageId>,
    since: Timestamp,
) -> Result<Vec<Heard>, ChatError> {
    let by = Deadline::start();
    let (me, oldest) = (slack.me(by).await?, format!("{}.000000", since.as_second().max(0)));
    let (mut cursor, mut said) = (String::new(), Vec::new());
    for _ in 0..MAX_PAGES {
        let fields = [("oldest", &*oldest), ("limit", "200"), ("cursor", &*cursor)];
        let (page, next) = slack.history(room, thread, &fields, by).await?;
        for posted in &page {
            if let Some(mut heard) = heard::heard_in(slack, posted, room.clone(), me) {
                heard.origin.missed_at = posted.at();
                said.push(heard);
            }
        }
        let Some(next) = next else { break };
        cursor = next;
    }
    said.retain(|heard| heard.addressed || heard.about.is_some());
    said.sort_by(|one, other| one.origin.id.cmp(&other.origin.id));
    Ok(said)
}
