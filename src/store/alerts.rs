//! Alerts: each is raised once, sent once, and followed until it is over.

use std::collections::HashMap;

use jiff::Timestamp;

use super::sql::{Json, json, sql, time};
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::asks::alert::{Alert, Ending};
use crate::domain::base::ids::NoticeId;
use crate::domain::base::subject::{Stored, Subject};
use crate::domain::base::text::digest;
use crate::domain::messaging::notice::{Content, Notice};

/// An alert as one notice shows it.
pub struct Announced {
    pub alert: Alert,
    pub ending: Option<Ending>,
    notice: NoticeId,
    place: i64,
    lane: Lane,
}

impl Store {
    /// Each with when it was raised.
    pub async fn unsent_alerts(&self, lane: Lane, limit: u32) -> Result<Vec<(Alert, Timestamp)>, Error> {
        let select = "SELECT body, at FROM alerts WHERE sent = 0 AND lane = $1 ORDER BY at, key LIMIT $2";
        let rows = self.db.all(sql!(select, lane.to_string(), limit)).await?;
        Ok(rows.into_iter().map(|(Json(alert), at)| (alert, time(at))).collect())
    }

    pub async fn unsent_alerts_about(&self, subject: impl Into<Subject>) -> Result<Vec<Alert>, Error> {
        let Stored { repo, number } = subject.into().stored();
        let select =
            sql!("SELECT body FROM alerts WHERE sent = 0 AND repo_id = $1 AND number = $2", repo, number);
        Ok(self.db.all(select).await?.into_iter().map(|(Json(alert),)| alert).collect())
    }

    /// What is wrong now, and since when.
    pub async fn lasting_alerts(&self) -> Result<Vec<(Alert, Timestamp)>, Error> {
        let rows = self.db.all(sql!("SELECT body, at FROM alerts WHERE lasts = 1 ORDER BY at")).await?;
        Ok(rows.into_iter().map(|(Json(alert), at)| (alert, time(at))).collect())
    }

    /// What rooms and operators have been told is wrong with a subject.
    pub async fn announced(&self, subject: impl Into<Subject>) -> Result<Vec<Announced>, Error> {
        let Stored { repo, number } = subject.into().stored();
        let select = "SELECT lane, body, place, ending FROM notice_alerts JOIN notices ON id = notice_id
                      WHERE repo_id = $1 AND number = $2";
        let rows: Vec<(String, Json<Notice>, i64, Option<String>)> =
            self.db.all(sql!(select, repo, number)).await?;
        let mut announced = Vec::new();
        for (lane, Json(notice), place, ending) in rows {
            if let Content::Alerts(alerts) = &notice.content
                && let Some(alert) = alerts.get(place as usize).cloned()
                && let Some(lane) = Lane::parse(&lane)
            {
                let ending = ending.and_then(|ending| ending.parse().ok());
                announced.push(Announced { alert, ending, notice: notice.id, place, lane });
            }
        }
        Ok(announced)
    }

    /// Those of a notice's alerts that are over, by their place in it.
    pub async fn endings(&self, notice: &NoticeId) -> Result<HashMap<usize, Ending>, Error> {
        let select = "SELECT place, ending FROM notice_alerts WHERE notice_id = $1 AND ending IS NOT NULL";
        let rows: Vec<(i64, String)> = self.db.all(sql!(select, notice.as_str())).await?;
        Ok(rows
            .into_iter()
            .filter_map(|(place, ending)| Some((place as usize, ending.parse().ok()?)))
            .collect())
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

    /// It is remembered for as long as its subject is open, so raising it again is never news.
    pub fn raise_about(&mut self, subject: impl Into<Subject>, alert: &Alert) {
        let Stored { repo, number } = subject.into().stored();
        self.raise(alert);
        self.run(sql!(
            "UPDATE alerts SET repo_id = $2, number = $3 WHERE key = $1",
            alert.key(),
            repo,
            number
        ));
    }

    pub fn withdraw(&mut self, alert: &Alert) {
        self.run(sql!("DELETE FROM alerts WHERE key = $1 AND sent = 0", alert.key()));
    }

    pub fn heal(&mut self, alert: &Alert) {
        let lasting = digest(&alert.key());
        self.run(sql!("DELETE FROM alerts WHERE key = $1", alert.key()));
        self.run(sql!(
            "UPDATE notices SET stale = stale + 1 WHERE id IN
             (SELECT notice_id FROM notice_alerts WHERE lasting = $1 AND ending IS NULL)",
            lasting.as_str()
        ));
        self.run(sql!(
            "UPDATE notice_alerts SET ending = $2 WHERE lasting = $1",
            lasting,
            Ending::Over.to_string()
        ));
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

    /// Has the notice edited once the alert at this place in it is over.
    pub fn follow_alert(&mut self, notice: &NoticeId, place: usize, alert: &Alert, subject: Option<Subject>) {
        if let Some(subject) = subject {
            let Stored { repo, number } = subject.stored();
            let insert =
                "INSERT INTO notice_alerts (notice_id, place, repo_id, number) VALUES ($1, $2, $3, $4)";
            self.run(sql!(insert, notice.as_str(), place as i64, repo, number));
            // It may have ended while it waited to be sent.
            self.mark(Job::Evaluate(subject));
        } else if alert.lasts() {
            let insert = "INSERT INTO notice_alerts (notice_id, place, lasting, ending)
                          VALUES ($1, $2, $3, CASE WHEN EXISTS (SELECT 1 FROM alerts WHERE key = $4) THEN NULL ELSE $5 END)";
            let key = alert.key();
            self.run(sql!(
                insert,
                notice.as_str(),
                place as i64,
                digest(&key),
                key,
                Ending::Over.to_string()
            ));
        }
    }

    /// Asks for an edit, if that is not how the notice shows it.
    pub fn set_ending(&mut self, announced: &Announced, ending: Option<Ending>) {
        if announced.ending == ending {
            return;
        }
        let update = "UPDATE notice_alerts SET ending = $3 WHERE notice_id = $1 AND place = $2";
        let ending = ending.map(|ending| ending.to_string());
        self.run(sql!(update, announced.notice.as_str(), announced.place, ending));
        self.count_stale(&announced.notice, 1);
        self.mark(Job::Deliver(announced.lane));
    }
}

fn key_in(lane: Lane, alert: &Alert) -> String {
    if lane == Lane::Operator { alert.key() } else { format!("{lane} {}", alert.key()) }
}
