//! What is forgotten, and when.

use std::time::Duration;

use super::Changes;
use super::changes::id_prefix;
use super::sql::sql;
use crate::domain::base::time::Later;

/// Reviews this old say nothing about who knows the code today.
const MERGES_KEPT: Duration = Duration::from_hours(2 * 365 * 24);
const TALK_KEPT: Duration = Duration::from_hours(7 * 24);
const EVENTS_KEPT: Duration = Duration::from_hours(30 * 24);

impl Changes {
    /// Deletes what was finished more than `retention` ago. Nothing of an open pull request's ledger goes.
    pub fn expire(&mut self, retention: Duration) {
        let cutoff = self.now.earlier(retention);
        let pulls = "FROM pulls WHERE open = 0 AND read_at < $1 AND since < $1";
        let requests = "FROM requests WHERE open = 0 AND changed_at < $1";
        for (key, finished) in [("repo_id, number", pulls), ("0, number", requests)] {
            self.run(sql!(
                format!("DELETE FROM asks WHERE (repo_id, number) IN (SELECT {key} {finished})"),
                cutoff
            ));
            self.run(sql!(format!("DELETE {finished}"), cutoff));
        }
        for table in ["bulletins", "discussions", "inbox"] {
            self.run(sql!(format!("DELETE FROM {table} WHERE at < $1"), self.now.earlier(TALK_KEPT)));
        }
        self.run(sql!(
            "DELETE FROM notices WHERE created_at < $1 AND NOT EXISTS (SELECT 1 FROM notice_asks WHERE notice_id = notices.id)
             AND NOT EXISTS (SELECT 1 FROM cards WHERE notice_id = notices.id)",
            cutoff
        ));
        self.run(sql!("DELETE FROM audit WHERE id < $1", id_prefix(cutoff)));
        self.run(sql!(
            "DELETE FROM alerts WHERE lasts = 0 AND at < $1
             AND NOT EXISTS (SELECT 1 FROM pulls WHERE open = 1 AND repo_id = alerts.repo_id AND number = alerts.number)
             AND NOT EXISTS (SELECT 1 FROM requests WHERE open = 1 AND alerts.repo_id = 0 AND number = alerts.number)",
            cutoff
        ));
        for table in ["sessions", "link_codes", "facts"] {
            self.run(sql!(format!("DELETE FROM {table} WHERE expires_at < $1"), self.now));
        }
        self.run(sql!("DELETE FROM left_out WHERE seen_at < $1", self.now.earlier(EVENTS_KEPT)));
        self.run(sql!(
            "DELETE FROM pull_teams WHERE at < $1
             AND NOT EXISTS (SELECT 1 FROM pulls WHERE repo_id = pull_teams.repo_id AND number = pull_teams.number)",
            self.now.earlier(MERGES_KEPT)
        ));
        self.run(sql!("DELETE FROM relays WHERE at < $1", cutoff));
        self.run(sql!("DELETE FROM heard WHERE at < $1", self.now.earlier(EVENTS_KEPT)));
        self.run(sql!(
            "DELETE FROM downtimes WHERE ended_at < $1",
            cutoff.min(self.now.earlier(EVENTS_KEPT))
        ));
        self.run(sql!("DELETE FROM corrections WHERE id < $1", id_prefix(self.now.earlier(EVENTS_KEPT))));
        for (table, at) in [
            ("merges", "at"),
            ("paces", "merged_at"),
            ("review_turns", "ended_at"),
            ("overdue_weeks", "week"),
            ("ping_weeks", "week"),
        ] {
            self.run(sql!(format!("DELETE FROM {table} WHERE {at} < $1"), self.now.earlier(MERGES_KEPT)));
        }
    }
}
