//! Keeps the record of how long merged pull requests took, with the quota that nothing else needs.

use std::time::Duration;

use jiff::Timestamp;

use super::Reviews;
use crate::domain::base::ids::RepoId;
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::domain::review::pace::{Event, Timeline};
use crate::domain::review::trends::BASELINE;
use crate::github;
use crate::github::TIMELINE_PAGES;
use crate::shared::Error;
use crate::store::{Lease, Next};

/// What pings somebody goes first, and merges that come close together cost one read.
pub const PACE_DELAY: Duration = Duration::from_mins(5);
/// GitHub's lists can lag behind a merge.
const OVERLAP: Duration = Duration::from_hours(1);

/// How far a reading has got: when it began, the pages so far, and the cursor of the next.
type Progress = (Timestamp, usize, Option<String>);

impl Reviews {
    /// Reads one page, and leaves the job due for the next.
    pub async fn read_paces(&self, lease: &Lease, repo: RepoId) -> Result<(), Error> {
        let (known, now) = (self.storage.store.repo(repo).await?, self.storage.now());
        let Some(known) = known.filter(|known| !known.gone) else {
            return self.storage.finish(lease, Next::default()).await;
        };
        let client = self.github.installation(known.installation);
        if let Some(until) = client.idle_from() {
            return self.storage.finish(lease, lease.postpone(until)).await;
        }
        let (began, pages, cursor): Progress = lease.hint().unwrap_or((now, 0, None));
        let since = known.paced_until.map_or(known.first_seen_at.earlier(BASELINE), |at| at.earlier(OVERLAP));
        let (timelines, next) = match client.timelines(&known.repo.name, since, cursor.as_deref()).await {
            // A sweep deals with these, and the next merge asks for this job again.
            Err(github::Error::Gone | github::Error::Uninstalled | github::Error::Suspended) => {
                return self.storage.finish(lease, Next::default()).await;
            }
            page => page?,
        };

        let mut changes = self.storage.changes();
        for timeline in timelines {
            let pull = PullKey { repo, number: timeline.number };
            changes.save_pace(pull, self.with_picks(pull, timeline).await?.pace());
        }
        let next = match next.filter(|_| pages + 1 < TIMELINE_PAGES) {
            Some(cursor) => Next::at(now).with(&(began, pages + 1, Some(cursor))),
            None => {
                changes.paced(repo, began);
                // A mark that came between two pages was taken up by the second, and may be for a newer merge.
                Next::at((pages > 0).then(|| now.later(PACE_DELAY)))
            }
        };
        changes.finish(lease, next);
        Ok(self.storage.store.commit(changes).await?)
    }

    /// GitHub knows nothing of a reviewer who was only asked in chat.
    async fn with_picks(&self, pull: PullKey, mut timeline: Timeline) -> Result<Timeline, Error> {
        for record in self.storage.store.readable_ledger(pull).await? {
            let is_a_pick = record.ask.item.pick.is_some() && record.ask.requested_at.is_none();
            let Some(told_at) = record.told_at().filter(|_| is_a_pick) else { continue };
            let let_go = record.ask.ended.filter(|ended| ended.how.is_letting_go());
            timeline.events.push((told_at, Event::Asked));
            timeline.events.extend(let_go.map(|ended| (ended.at, Event::Unasked)));
        }
        Ok(timeline)
    }
}
