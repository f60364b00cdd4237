//! Which of the parts that a team may never need have been used.

use super::sql::sql;
use super::{Error, Store};

#[derive(Default)]
pub struct Usage {
    pub has_requests: bool,
    /// An agent has a token to read or report with, or an operator has corrected it.
    pub uses_the_map: bool,
}

impl Store {
    pub async fn usage(&self) -> Result<Usage, Error> {
        let counts = sql!(
            "SELECT (SELECT count(*) FROM (SELECT 1 FROM requests LIMIT 1) AS one),
                    (SELECT count(*) FROM tokens) + (SELECT count(*) FROM corrections)"
        );
        let (requests, uses): (i64, i64) = self.db.first(counts).await?.unwrap_or_default();
        Ok(Usage { has_requests: requests > 0, uses_the_map: uses > 0 })
    }
}
