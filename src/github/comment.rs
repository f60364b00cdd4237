//! Standcall's own comment on a pull request.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::error::Error;
use super::markdown;
use super::transport::Call;
use crate::domain::base::ids::RepoName;
use crate::domain::review::status_comment::StatusComment;

const NEEDS: &str = "Pull requests: write";
/// Opens the comment, unseen, so that it is found again after a reply was lost.
const MARKER: &str = "<!-- standcall status";

/// One that this App has written.
pub struct OwnComment {
    pub id: i64,
    body: String,
}

impl OwnComment {
    /// Whether it has the mention that `comment` has, or like that has none.
    pub fn mentions_as(&self, comment: &StatusComment) -> bool {
        self.body.starts_with(&marker(comment))
    }
}

impl Client {
    pub async fn own_comments(&self, repo: &RepoName, number: u32) -> Result<Vec<OwnComment>, Error> {
        #[derive(Deserialize)]
        struct Listed {
            id: i64,
            body: Option<String>,
            performed_via_github_app: Option<Via>,
        }
        #[derive(Deserialize)]
        struct Via {
            id: u64,
        }
        let call = Call::get(self.in_repo(repo, &["issues", &number.to_string(), "comments"]), NEEDS);
        let with_the_marker = |page: Vec<Listed>| {
            page.into_iter()
                .filter(|listed| listed.body.as_ref().is_some_and(|body| body.starts_with(MARKER)))
                .collect()
        };
        let marked: Vec<Listed> = self.list(call, with_the_marker).await?;
        let is_ours =
            |listed: &Listed| listed.performed_via_github_app.as_ref().map(|app| app.id) == self.app_id();
        let own = |listed: Listed| OwnComment { id: listed.id, body: listed.body.unwrap_or_default() };
        Ok(marked.into_iter().filter(is_ours).map(own).collect())
    }

    /// Returns its id.
    pub async fn add_comment(
        &self,
        repo: &RepoName,
        number: u32,
        comment: &StatusComment,
    ) -> Result<i64, Error> {
        #[derive(Deserialize)]
        struct Added {
            id: i64,
        }
        let url = self.in_repo(repo, &["issues", &number.to_string(), "comments"]);
        let reply = self.write(&Call::post(url, json!({ "body": body(comment) }), NEEDS)).await?;
        Ok(reply.json::<Added>()?.id)
    }

    pub async fn edit_comment(&self, repo: &RepoName, id: i64, comment: &StatusComment) -> Result<(), Error> {
        let url = self.in_repo(repo, &["issues", "comments", &id.to_string()]);
        let call = Call { method: Method::PATCH, ..Call::post(url, json!({ "body": body(comment) }), NEEDS) };
        self.write(&call).await.map(drop)
    }

    pub async fn delete_comment(&self, repo: &RepoName, id: i64) -> Result<(), Error> {
        let url = self.in_repo(repo, &["issues", "comments", &id.to_string()]);
        match self.write(&Call { method: Method::DELETE, ..Call::get(url, NEEDS) }).await {
            Ok(_) | Err(Error::Gone) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

fn marker(comment: &StatusComment) -> String {
    let step =
        comment.mention.as_ref().map(|mention| format!(" {}", mention.step.as_second())).unwrap_or_default();
    format!("{MARKER}{step} -->\n")
}

fn body(comment: &StatusComment) -> String {
    let mut body = marker(comment);
    if let Some(mention) = &comment.mention {
        let login: String = mention
            .login
            .as_str()
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .collect();
        body += &*format!("@{login}, {}", markdown::paragraphs(std::slice::from_ref(&mention.words)));
    }
    body + markdown::paragraphs(&comment.lines).trim_end()
}
