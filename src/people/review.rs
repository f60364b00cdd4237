//! What the operator has yet to settle.

use super::People;
use super::scope::ScopedMap;
use crate::api::map::Review;
use crate::domain::people::unsettled::Unsettled;
use crate::shared::Error;
use crate::store::FactQuery;

impl People {
    pub async fn review_map(&self) -> Result<Review, Error> {
        self.unsettled(&self.whole_map().await?).await
    }

    pub(super) async fn unsettled(&self, scoped: &ScopedMap) -> Result<Review, Error> {
        let facts = self.storage.facts(FactQuery::saying(&Unsettled::predicates())).await?;

        let Unsettled { unknowns, candidates, conflicts } =
            Unsettled::among(facts, scoped.map(), &scoped.hearing, &scoped.roster());
        Ok(Review { unknowns: scoped.sift(unknowns), candidates: scoped.sift(candidates), conflicts })
    }
}
