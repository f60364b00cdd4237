//! What an agent needs to begin work on a pull request, beyond its verdict.

use serde::Serialize;

use super::Agents;
use crate::domain::base::ids::CommitId;
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::Untrusted;
use crate::shared::Error;

const FILES_SHOWN: usize = 50;

#[derive(Default, Serialize)]
pub struct Code {
    /// A verdict has it too, so whoever shows this without one adds it.
    #[serde(skip)]
    pub head: Option<CommitId>,
    /// The first of those that it changes.
    files: Vec<Untrusted>,
    more_files: u32,
    /// Those that are required come first.
    failing_checks: Vec<Untrusted>,
}

impl Agents {
    pub(super) async fn code_of(&self, pull: PullKey) -> Result<Code, Error> {
        let Some((tracked, ..)) = self.storage.store.tracked(pull).await? else { return Ok(Code::default()) };
        let pull = tracked.snapshot;
        let files: Vec<_> = pull.paths.into_iter().take(FILES_SHOWN).map(Untrusted::new).collect();
        Ok(Code {
            head: Some(pull.head),
            more_files: pull.cost.files.saturating_sub(files.len() as u32),
            files,
            failing_checks: [pull.merging.failed_checks, pull.merging.failed_optional].concat(),
        })
    }
}
