//! Standcall's own check run.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::error::Error;
use super::markdown;
use super::transport::Call;
use crate::domain::base::ids::RepoName;
use crate::domain::base::text::Untrusted;
use crate::domain::review::check::Check;

pub(super) const CHECK_NAME: &str = "Standcall";
const NEEDS: &str = "Checks: write";
const TITLE_LIMIT: usize = 200;

impl Client {
    /// Updates `existing`, which must be a run on the same head, or adds a run. Returns its id.
    pub async fn publish_check(
        &self,
        repo: &RepoName,
        existing: Option<i64>,
        check: &Check,
    ) -> Result<i64, Error> {
        #[derive(Deserialize)]
        struct Run {
            id: i64,
        }
        let title = Untrusted::new(&*check.title).line(TITLE_LIMIT);
        let output = json!({ "title": title, "summary": markdown::paragraphs(&check.summary) });
        let mut body = json!({ "name": CHECK_NAME, "conclusion": check.conclusion, "output": output });
        if let Some(url) = &check.details_url {
            body["details_url"] = json!(url);
        }
        if let Some(id) = existing {
            let url = self.in_repo(repo, &["check-runs", &id.to_string()]);
            match self.write(&Call { method: Method::PATCH, ..Call::post(url, body.clone(), NEEDS) }).await {
                Err(Error::Gone) => {}
                outcome => return outcome.map(|_| id),
            }
        }
        body["head_sha"] = json!(check.head);
        let reply = self.write(&Call::post(self.in_repo(repo, &["check-runs"]), body, NEEDS)).await?;
        Ok(reply.json::<Run>()?.id)
    }
}
