//! Which files have changed since a review, and whether they are that reviewer's concern.

use std::collections::{BTreeMap, BTreeSet};

use super::snapshot::{Owners, Review, ReviewKind, Since, Snapshot};
use crate::domain::asks::cost::OwnFiles;
use crate::domain::base::ids::ReviewId;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;

/// The owners on one CODEOWNERS line, and the paths that it decides.
pub type Ownership = (Owners, Vec<String>);

impl Snapshot {
    /// The paths whose part of the diff is not what it was at this review. Empty if that cannot be told.
    fn paths_changed_since(&self, review: &Review) -> BTreeSet<&String> {
        let then = review.commit.as_ref().and_then(|commit| self.file_changes.get(commit));
        let Some((then, now)) = then.zip(self.file_changes.get(&self.head)) else { return BTreeSet::new() };
        then.keys().chain(now.keys()).filter(|path| then.get(*path) != now.get(*path)).collect()
    }

    /// Each reviewer's latest review, and their latest that is more than a comment.
    fn last_looks(&self) -> impl Iterator<Item = &Review> {
        let by_kind =
            self.reviews.iter().map(|review| ((review.by.id, review.kind == ReviewKind::Commented), review));
        by_kind.collect::<BTreeMap<_, _>>().into_values()
    }

    /// The paths whose owners [`since_reviews`] needs.
    pub fn paths_changed_since_reviews(&self) -> Vec<String> {
        let paths: BTreeSet<_> =
            self.last_looks().flat_map(|review| self.paths_changed_since(review)).collect();
        paths.into_iter().cloned().collect()
    }
}

/// A file is somebody's by CODEOWNERS, or by `owns` in the roster. The author reviews nothing of
/// their own, so what only they own is nobody's.
pub fn since_reviews(pull: &Snapshot, code_owners: &[Ownership], map: &Map) -> BTreeMap<ReviewId, Since> {
    let author = pull.author.as_ref();
    let authors_entity = author.and_then(|author| map.behind(author).ok());
    let owns = |entity: &Entity, path: &str| {
        entity
            .person()
            .is_some_and(|person| person.owns.iter().any(|owned| owned.covers(&pull.repo.name, path)))
    };
    let members = |path: &String| {
        let line = code_owners.iter().find(|(_, paths)| paths.contains(path));
        line.into_iter().flat_map(|(owners, _)| &owners.members)
    };
    let has_owner = |path: &&String| {
        let mut others = map
            .entities()
            .iter()
            .filter(|entity| entity.active && authors_entity.is_none_or(|author| author.name != entity.name));
        members(path).any(|member| author.is_none_or(|author| author.id != member.id))
            || others.any(|entity| owns(entity, path))
    };
    let since = |review: &Review| {
        let (changed, entity) = (pull.paths_changed_since(review), map.behind(&review.by).ok());
        let is_theirs = |path: &&String| {
            members(path).any(|member| member.id == review.by.id)
                || entity.is_some_and(|entity| owns(entity, path))
        };
        let own_files = OwnFiles::of(&changed.iter().copied().filter(is_theirs).collect::<Vec<_>>());
        let only_others = own_files.is_none() && changed.iter().all(has_owner);
        (!changed.is_empty()).then(|| (review.id.clone(), Since { own_files, only_others }))
    };
    pull.last_looks().filter_map(since).collect()
}
