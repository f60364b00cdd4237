//! Finds the open pull requests that a pick should take into account.

use std::collections::BTreeMap;

use super::Reviews;
use crate::api::Window;
use crate::domain::asks::reasons::Silence;
use crate::domain::base::subject::PullKey;
use crate::domain::review::in_flight::{InFlight, Related};
use crate::domain::review::snapshot::Snapshot;
use crate::domain::review::verdict::{Participant, ReviewState, State};
use crate::shared::Error;
use crate::store::PullQuery;

impl Reviews {
    /// From those below it in its stack, and its author's other open ones in the repository.
    pub(super) async fn in_flight(&self, pull: &Snapshot) -> Result<InFlight, Error> {
        let (store, repo) = (&self.storage.store, pull.repo.id);
        // For each, whether it is in the stack.
        let mut numbers = BTreeMap::from([(pull.number, true)]);
        let mut below = pull.cost.stacked_on;
        while let Some(number) =
            below.filter(|number| numbers.len() <= Related::MOST && !numbers.contains_key(number))
        {
            numbers.insert(number, true);
            below = store.pull(PullKey { repo, number }).await?.and_then(|row| row.verdict.cost.stacked_on);
        }
        if let Some(author) = &pull.author {
            let query = PullQuery {
                repo: Some(repo),
                author: Some(vec![author.login.clone()]),
                ..PullQuery::default()
            };
            let mut own = store.pulls(&query, &Window::first(Related::MOST as u32)).await?.items;
            // A stack is opened from the bottom up.
            own.sort_by_key(|row| row.verdict.number);
            for row in own {
                let above = row.verdict.cost.stacked_on.is_some_and(|base| numbers.get(&base) == Some(&true));
                numbers.entry(row.verdict.number).or_insert(above);
            }
        }
        numbers.remove(&pull.number);

        let mut related = Vec::new();
        for (number, in_stack) in numbers {
            let stored = match store.tracked(PullKey { repo, number }).await {
                // That fails its own job, and need not fail this one.
                Err(crate::store::Error::Damaged { .. }) => None,
                stored => stored?,
            };
            if let Some((tracked, verdict, _)) =
                stored.filter(|(_, verdict, _)| verdict.state != State::Closed)
            {
                let reviewers = verdict.participants.iter().filter(|one| is_reviewing(one));
                let reviewers = reviewers.map(|reviewer| reviewer.account.id).collect();
                related.push(Related { number, in_stack, paths: tracked.snapshot.paths, reviewers });
            }
        }
        Ok(InFlight::of(&pull.paths, &related))
    }
}

fn is_reviewing(participant: &Participant) -> bool {
    participant.review_state != ReviewState::Author
        && !matches!(participant.silence, Some(Silence::Passed | Silence::Lapsed | Silence::Unreached))
}
