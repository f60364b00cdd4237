//! Gathers a team's stand-up, which is then sent as a digest is.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Round;
use crate::api::Window;
use crate::domain::base::provider::RoomId;
use crate::domain::base::time::Later;
use crate::domain::messaging::standup::Standup;
use crate::domain::people::team::Team;
use crate::domain::review::standup::part_of;
use crate::shared::Error;
use crate::store::PullQuery;

const SEARCHED: u32 = 1000;
/// How far back merges are listed at a team's first stand-up, and at most.
const FIRST_REACH: Duration = Duration::from_hours(24);
const LONGEST_REACH: Duration = Duration::from_hours(14 * 24);

impl Round<'_> {
    pub(super) async fn gather_standup(&self, team: &Team, room: &RoomId) -> Result<Standup, Error> {
        let (store, now) = (&self.outbox.storage.store, self.now());
        let members = self.context.map.logins_in(team);
        let last_time = match store.latest_notice(self.lane, room, None).await? {
            Some(last) => last.created_at.max(now.earlier(LONGEST_REACH)),
            None => now.earlier(FIRST_REACH),
        };
        let the_teams = PullQuery { team: Some(team.name.clone()), ..PullQuery::default() };
        let by_members =
            PullQuery { author: Some(members.iter().cloned().collect()), ..PullQuery::default() };
        let mut rows = BTreeMap::new();
        for query in [the_teams, by_members] {
            let open = store.pulls(&query, &Window::first(SEARCHED)).await?.items;
            for row in open.into_iter().chain(store.closed_since(query, last_time, SEARCHED).await?) {
                rows.insert((row.verdict.repo.clone(), row.verdict.number), row);
            }
        }

        let mut items = Vec::new();
        for row in rows.values() {
            let summary = row.verdict.summary(row.since);
            if self.is_live(&summary)
                && let Some(part) = part_of(&row.verdict, row.since, &team.name, &members, now)
            {
                items.push((part, summary));
            }
        }
        Ok(Standup::new(team.name.clone(), items))
    }
}
