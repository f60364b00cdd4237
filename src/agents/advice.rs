//! Advice on the answers that tools share with the API.

use super::tools::Advice;
use crate::api::RequestView;
use crate::api::map::{Answer, Done};
use crate::domain::base::words::counted;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};

impl Advice for Answer {
    fn advice(&self) -> String {
        match (self.matches.len(), self.caveats.withheld) {
            (0, _) if !self.teams.is_empty() => {
                "See `teams`. Give a team's name as `to`, and Standcall chooses the member.".to_owned()
            }
            (0, true) => "Nothing about that may be said in this room. Ask in an internal one.".to_owned(),
            (0, false) => {
                "The map knows nothing of that. Try a native id, or `lookup` for who is around.".to_owned()
            }
            (1, _) => "There is one match. Use its name or its ids exactly as they are.".to_owned(),
            (count, _) => format!("There are {count} matches. Tell them apart by id before you address one."),
        }
    }
}

impl Advice for Done {
    fn advice(&self) -> String {
        format!(
            "That changed {}. `who_is` shows what the map now holds.",
            counted(self.changed as u32, "fact")
        )
    }
}

impl Advice for RequestView {
    fn advice(&self) -> String {
        match &self.holder {
            _ if !self.open => format!("{} is closed. There is nothing more to do.", self.id),
            Some(holder) => {
                format!("{} is with {holder}. Standcall follows it up, so wait on `inbox`.", self.id)
            }
            None => format!("{} waits on nobody. Hand it to somebody with `update_ask`.", self.id),
        }
    }
}

impl Advice for AuditEntry {
    fn advice(&self) -> String {
        match &self.recipient {
            _ if self.kind == AuditKind::React => "The reaction is on the message. Carry on.".to_owned(),
            Some(recipient) => {
                format!("It went to {recipient}. Do not send it again: any answer comes to `inbox`.")
            }
            None => "It was sent. Do not send it again: any answer comes to `inbox`.".to_owned(),
        }
    }
}
