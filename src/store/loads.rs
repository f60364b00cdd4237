//! What people have, and have had, to review.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::sql::{Json, sql};
use super::{Error, Store};
use crate::domain::asks::delivery::Delivery;
use crate::domain::base::ids::UserId;
use crate::domain::base::outcome::Outcome;

const DAY: i64 = 86_400;

pub(super) fn day_number(at: Timestamp) -> i64 {
    at.as_second().div_euclid(DAY)
}

impl Store {
    /// How many open reviews each of these people has, bots' pull requests aside. Those with none are left out.
    pub async fn loads(&self, holders: &[UserId]) -> Result<HashMap<UserId, u32>, Error> {
        let mut loads = HashMap::new();
        for holders in holders.chunks(500) {
            let mut select =
                sql!("SELECT holder_id, count(*) FROM asks WHERE open = 1 AND review = 1 AND by_bot = 0");
            select.push_in("holder_id", Some(holders.iter().copied()));
            select.text.to_mut().push_str(" GROUP BY holder_id");
            let rows: Vec<(i64, i64)> = self.db.all(select).await?;
            loads.extend(rows.into_iter().map(|(holder, count)| (UserId(holder), count as u32)));
        }
        Ok(loads)
    }

    /// How many reviews each of these people was asked for on each day, of people's pull requests or of bots'.
    pub async fn reviews_by_day(
        &self,
        holders: &[UserId],
        by_bot: bool,
        since: Timestamp,
    ) -> Result<HashMap<UserId, Vec<(Date, u32)>>, Error> {
        let mut reviews: HashMap<_, Vec<_>> = HashMap::new();
        for holders in holders.chunks(500) {
            let mut select =
                sql!("SELECT holder_id, counted_on, count(*) FROM asks WHERE counted_on IS NOT NULL");
            select.push(" AND by_bot = ?", by_bot);
            select.push(" AND counted_on >= ?", day_number(since));
            select.push_in("holder_id", Some(holders.iter().copied()));
            select.text.to_mut().push_str(" GROUP BY holder_id, counted_on");
            let rows: Vec<(i64, i64, i64)> = self.db.all(select).await?;
            for (holder, day, count) in rows {
                let Ok(start) = Timestamp::from_second(day.saturating_mul(DAY)) else { continue };
                reviews
                    .entry(UserId(holder))
                    .or_default()
                    .push((TimeZone::UTC.to_datetime(start).date(), count as u32));
            }
        }
        Ok(reviews)
    }

    /// Those who have an ask whose notice was refused.
    pub async fn refusing(&self) -> Result<HashSet<UserId>, Error> {
        let one_each = "SELECT holder_id, MAX(delivery) FROM pings
                        WHERE wanted = 1 AND done = 0 AND troubled = 1 GROUP BY holder_id";
        let rows: Vec<(i64, Json<Delivery>)> = self.db.all(sql!(one_each)).await?;
        let mut refusing = HashSet::new();
        for (holder, Json(delivery)) in rows {
            let is_refused = delivery.trouble().is_some_and(|trouble| trouble.outcome == Outcome::Refused);
            if is_refused && delivery.told_at().is_none() {
                refusing.insert(UserId(holder));
            }
        }
        Ok(refusing)
    }
}
