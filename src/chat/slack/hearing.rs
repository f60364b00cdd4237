//! Two ways in which an open socket does not bring all that it should. Slack reports neither.

use std::time::Duration;

use jiff::Timestamp;

use crate::chat::ChatError;
use crate::domain::base::time::Later;

/// Slack sends an event for each of the bot's own messages. After this many without any event, none is coming.
const UNECHOED: u32 = 3;
const ECHO_WITHIN: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Hearing {
    events: u64,
    /// The messages that were posted since the latest event.
    unechoed: u32,
    /// When there came to be too many of those.
    doubted_since: Option<Timestamp>,
    /// How many of the latest greetings, in a row, counted a connection that is not ours.
    rivalled: u32,
}

impl Hearing {
    pub fn events(&self) -> u64 {
        self.events
    }

    /// `heard_before` is what [`Self::events`] was when the post began, since its event may overtake its reply.
    pub fn posted(&mut self, heard_before: u64, now: Timestamp) {
        if heard_before == self.events {
            self.unechoed += 1;
        }
        if self.unechoed >= UNECHOED {
            self.doubted_since.get_or_insert(now);
        }
    }

    /// Returns whether events had stopped until this one.
    pub fn note_event(&mut self, now: Timestamp) -> bool {
        let had_stopped = self.events_have_stopped(now);
        self.events += 1;
        self.start_afresh();
        had_stopped
    }

    /// What was posted while there was no socket proves nothing.
    pub fn start_afresh(&mut self) {
        self.unechoed = 0;
        self.doubted_since = None;
    }

    pub fn greeted(&mut self, has_a_rival: bool) {
        self.rivalled = if has_a_rival { self.rivalled + 1 } else { 0 };
    }

    pub fn fault(&self, now: Timestamp) -> Option<ChatError> {
        // Slack may still count a connection of our own that has just ended, so once is not enough.
        if self.rivalled >= 2 {
            return Some(ChatError::Deaf {
                why: "another program is connected with this app's token, and Slack gives it a share of them"
                    .into(),
                fix: "Stop the other one, or give it a Slack app of its own.",
            });
        }
        self.events_have_stopped(now).then(|| ChatError::Deaf {
            why: "Slack has stopped sending the app's events, as it does after a long outage (buttons may still work)".into(),
            fix: "In the Slack app's settings, switch Event Subscriptions on again. This clears at the next message.",
        })
    }

    fn events_have_stopped(&self, now: Timestamp) -> bool {
        self.doubted_since.is_some_and(|since| since.later(ECHO_WITHIN) <= now)
    }
}
