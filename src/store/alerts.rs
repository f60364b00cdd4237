//! Alerts: each is raised once, sent once, and if it describes a state, kept until that heals.

use jiff::Timestamp;

use super::sql::{Json, json, sql, time};
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::asks::alert::Alert;

impl Store {
    /// Each with when it was raised.
    pub async fn unsent_alerts(&self, lane: Lane, limit: u32) -> Result<Vec<(Alert, Timestamp)>, Error> {
        let select = "SELECT body, at FROM alerts WHERE sent = 0 AND lane = $1 ORDER BY at, key LIMIT $2";
        let rows = self.db.all(sql!(select, lane.to_string(), limit)).await?;
        Ok(rows.into_iter().map(|(Json(alert), at)| (alert, time(at))).collect())
    }

    /// What is wrong now, and since when.
    pub async fn lasting_alerts(&self) -> Result<Vec<(Alert, Timestamp)>, Error> {
        let rows = self.db.all(sql!("SELECT body, at FROM alerts WHERE lasts = 1 ORDER BY at")).await?;
        Ok(rows.into_iter().map(|(Json(alert), at)| (alert, time(at))).collect())
    }
}

impl Changes {
    pub fn raise(&mut self, alert: &Alert) {
        self.run(sql!(
            "INSERT INTO alerts (key, at, lasts, sent, body) VALUES ($1, $2, $3, 0, $4) ON CONFLICT (key) DO UPDATE SET body = $4",
            alert.key(),
            self.now,
            alert.lasts(),
            json(alert)
        ));
        self.new_version |= alert.lasts();
        self.mark(Job::Deliver(Lane::Operator));
    }

    pub fn heal(&mut self, alert: &Alert) {
        self.run(sql!("DELETE FROM alerts WHERE key = $1", alert.key()));
        self.new_version = true;
        self.mark(Job::Deliver(Lane::Operator));
    }

    /// Puts a copy in the lane of one more place that is to hear it.
    pub fn forward(&mut self, alert: &Alert, lane: Lane) {
        let insert = "INSERT INTO alerts (key, at, lasts, sent, body, lane) VALUES ($1, $2, 0, 0, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql!(insert, key_in(lane, alert), self.now, json(alert), lane.to_string()));
        self.mark(Job::Deliver(lane));
    }

    pub fn set_sent(&mut self, lane: Lane, alerts: &[Alert], sent: bool) {
        for alert in alerts {
            self.run(sql!("UPDATE alerts SET sent = $2 WHERE key = $1", key_in(lane, alert), sent));
        }
    }
}

fn key_in(lane: Lane, alert: &Alert) -> String {
    if lane == Lane::Operator { alert.key() } else { format!("{lane} {}", alert.key()) }
}
