//! The old shapes of deliveries, notices, alerts and the audit log.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::AT_ONCE;
use super::rewrite::{Key, Rewrite, rename};
use crate::domain::asks::delivery::{Attempts, Delivery, Hearer, Retry, Trouble};
use crate::domain::base::ids::PingId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::messaging::notice::Notice;
use crate::store::sql::{Json, sql};
use crate::store::{Changes, Error, Store};

pub const REWRITES: &[Rewrite] = &[
    Rewrite { table: "notices", key: Key::Text("id"), column: "body", change: notice },
    Rewrite { table: "relays", key: Key::Text("key"), column: "notice", change: notice },
];

fn notice(notice: &mut Value) {
    rename(notice, "doubt", "retry");
}

/// A delivery as formats 1 and 2 stored it. It did not say which accounts were told.
#[derive(Default, Deserialize)]
#[serde(default)]
struct OldDelivery {
    /// Only the present shape has this.
    state: Option<String>,
    done: bool,
    told_at: Option<Timestamp>,
    trouble: Option<Trouble>,
    retry: Option<Retry>,
    guessed: bool,
}

impl OldDelivery {
    fn upgraded(self, hearers: Vec<Hearer>) -> Delivery {
        let attempts = Attempts { trouble: self.trouble, retry: self.retry };
        match (self.told_at, self.trouble) {
            (Some(at), _) if hearers.is_empty() => Delivery::TakenAsTold { at },
            (Some(at), _) if self.done => Delivery::Told { at, hearers },
            (Some(at), _) => Delivery::PartlyTold { at, hearers, attempts },
            (None, Some(trouble)) if self.done => Delivery::Astray { trouble },
            (None, _) => Delivery::Untold { attempts, guessed: self.guessed },
        }
    }
}

impl Store {
    /// What takes more than one row to work out. It runs after the [`REWRITES`].
    pub(super) async fn upgrade_messages(&self, now: Timestamp) -> Result<(), Error> {
        self.upgrade_deliveries(now).await
    }

    async fn upgrade_deliveries(&self, now: Timestamp) -> Result<(), Error> {
        let mut after = String::new();
        loop {
            let select = "SELECT id, ask_id, delivery FROM pings WHERE id > $1 ORDER BY id LIMIT $2";
            let pings: Vec<(String, String, String)> =
                self.db.all(sql!(select, after.as_str(), AT_ONCE)).await?;
            let Some((last, ..)) = pings.last() else { return Ok(()) };
            after.clone_from(last);

            let mut select =
                sql!("SELECT body FROM notices WHERE id IN (SELECT notice_id FROM notice_asks WHERE 1 = 1");
            select.push_in("ask_id", Some(pings.iter().map(|(_, ask, _)| ask.as_str())));
            select.text.to_mut().push_str(") ORDER BY created_at");
            let notices: Vec<(Json<Notice>,)> = self.db.all(select).await?;
            let notices: Vec<_> = notices.into_iter().map(|(Json(notice),)| notice).collect();

            let mut changes = Changes::at(now);
            for (ping, _, delivery) in pings {
                let Some(old) = self.db.read::<OldDelivery>(&delivery) else { continue };
                if old.state.is_none() {
                    let ping = PingId::from(ping);
                    changes.save_delivery(&ping, &old.upgraded(hearers_of(&ping, &notices)));
                }
            }
            self.commit(changes).await?;
        }
    }
}

fn hearers_of(ping: &PingId, notices: &[Notice]) -> Vec<Hearer> {
    let mut hearers = Vec::new();
    for notice in notices {
        let has_arrived = notice.outcome.is_some_and(Outcome::is_told);
        let is_a_guess = notice.detour == Some(Cause::UnknownRecipient);
        if has_arrived && !is_a_guess && notice.lines().iter().any(|line| line.ping == *ping) {
            hearers.extend(notice.targets.iter().map(Hearer::of));
        }
    }
    hearers
}
