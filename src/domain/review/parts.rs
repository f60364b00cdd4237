//! Who has which part in a pull request, as facts for the map.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::snapshot::{ReviewKind, Snapshot, Status};
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};

/// Who has which part in a pull request. All of it ends with the pull request.
pub fn pull_facts(pull: &Snapshot, at: Timestamp) -> Vec<Fact> {
    if matches!(pull.status, Status::Closed | Status::Merged) || pull.repo.archived || pull.lost {
        return Vec::new();
    }
    let sees = FactOrigin::new(
        Source::Github,
        if pull.repo.private { Scope::Repo(pull.repo.name.clone()) } else { Scope::Public },
        at,
    );
    let reviews = pull.reviews.iter().map(|review| {
        (
            &review.by,
            if review.kind == ReviewKind::Commented { Predicate::Commented } else { Predicate::Reviewed },
        )
    });
    let owners =
        pull.code_owners.iter().flat_map(|owners| &owners.members).map(|owner| (owner, Predicate::CodeOwner));
    let parts = pull.author.iter().map(|author| (author, Predicate::Authored)).chain(reviews).chain(owners);
    let parts: BTreeSet<_> = parts
        .filter(|(account, _)| account.id.0 > 0)
        .map(|(account, part)| (Key::from(&account.login), account.bot, part))
        .collect();
    let fact = |(id, bot, part): (Key, bool, _)| Fact {
        detail: bot.then(|| Untrusted::new("a bot")),
        ..sees.says(id, part, pull.reference())
    };
    parts.into_iter().map(fact).collect()
}
