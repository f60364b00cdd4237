//! What a verdict means for its teams: their cards, their figures, and whose turn it is in one.

use super::Reviews;
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::Account;
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::domain::review::card::has_moved;
use crate::domain::review::plan::Search;
use crate::domain::review::reading::Tracked;
use crate::domain::review::snapshot::{Owners, Requested, ReviewRequest};
use crate::domain::review::turnout::turnout;
use crate::domain::review::verdict::Verdict;
use crate::shared::{Context, Error};
use crate::store::{Changes, Lane, Setting};

impl Reviews {
    pub(super) async fn keep_teams_posted(
        &self,
        changes: &mut Changes,
        context: &Context,
        policy: &Policy,
        before: Option<&(Tracked, Verdict)>,
        (tracked, verdict): (&Tracked, &Verdict),
    ) -> Result<(), Error> {
        let pull = tracked.snapshot.key();
        let earlier_teams = before.map_or(&[][..], |(_, old)| &old.teams[..]);
        if earlier_teams != verdict.teams {
            changes.set_pull_teams(pull, &verdict.teams);
        }
        if earlier_teams.is_empty() && verdict.teams.is_empty() {
            return Ok(());
        }
        let lanes = self.storage.store.card_lanes(pull).await?;
        if !lanes.is_empty() && before.is_none_or(|(_, old)| old != verdict) {
            changes.outdate_cards(pull, &lanes);
        }

        let is_news = match before {
            Some((old, old_verdict)) => has_moved(&old.snapshot, old_verdict.state, &tracked.snapshot),
            None => !tracked.memory.backlog,
        };
        // The record of its card may be what a restore has lost.
        let may_have_one =
            context.settings.get(Setting::RestoredAt).is_some_and(|at| tracked.snapshot.updated_at < at);
        if !is_news || may_have_one || policy.dry_run || !verdict.state.has_holders() {
            return Ok(());
        }
        for room in context.map.rooms_of(&verdict.teams) {
            let lane = Lane::for_cards(&room.id);
            if !lanes.contains(&lane) {
                changes.add_card(pull, lane, self.storage.now().later(policy.settle));
            }
        }
        Ok(())
    }

    /// The members of a team who could be asked to review, with whoever is next in turn first. The team is one of
    /// the roster's, or any of the repository's organisation. `None` if there is no such team.
    pub async fn in_turn(&self, pull: PullKey, typed: &str) -> Result<Option<Vec<Account>>, Error> {
        let (stored, known) =
            tokio::try_join!(self.storage.store.tracked(pull), self.storage.store.repo(pull.repo))?;
        let Some(((tracked, ..), known)) = stored.zip(known) else { return Ok(None) };
        let client = self.github.installation(known.installation);
        let label = typed.trim().trim_start_matches('@').to_lowercase();
        let is_in_the_roster = self.map.context().await?.map.team_called(typed).is_some();
        let mut on_github = Vec::new();
        if !is_in_the_roster {
            if is_a_team_of(known.repo.name.owner_and_name().0, &label) {
                on_github = client.team(&label).await?.members;
            }
            if on_github.is_empty() {
                return Ok(None);
            }
        }

        let pool = Box::pin(self.pool(&client, &known.repo)).await?;
        let context = self.map.context().await?;
        let map = &context.map;
        let mut members = client.writers(&known.repo).await?;
        members.retain(|writer| match map.team_called(typed) {
            Some(team) => map.is_in(team, writer),
            None => on_github.contains(writer),
        });
        // They are ranked as if that team, and no other, had been requested.
        let mut snapshot = tracked.snapshot;
        let team = Requested::Team(Owners { label, members: members.clone() });
        snapshot.requests = vec![ReviewRequest { of: team, at: None, by_hand: false }];
        snapshot.rules.teams.clear();
        let policy = self.policies.of(&known.repo.name, Some(snapshot.ruling_branch()));
        let mut ranked = Box::pin(self.rank_for(map, &policy, &snapshot, &pool, Search::ToPick)).await?;
        ranked.retain(|candidate| members.contains(&candidate.account));
        ranked.sort_by_key(|candidate| {
            map.behind(&candidate.account)
                .is_ok_and(|entity| candidate.open_asks >= map.max_open_asks(entity, &policy))
        });
        Ok(Some(ranked.into_iter().map(|candidate| candidate.account).collect()))
    }
}

fn is_a_team_of(owner: &str, label: &str) -> bool {
    let Some((organization, slug)) = label.split_once('/') else { return false };
    let is_a_slug = slug.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    organization.eq_ignore_ascii_case(owner) && !slug.is_empty() && is_a_slug
}

pub(super) fn count_reviews(changes: &mut Changes, before: &[Record], after: &[Record]) {
    for (before, after) in before.iter().zip(after) {
        if let Some(turnout) = turnout(before, after) {
            changes.count_review(&after.ask, turnout);
        }
    }
}
