//! Standcall's own check run.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::error::Error;
use super::transport::Call;
use crate::domain::base::ids::RepoName;
use crate::domain::base::message::{Line, OUTSIDE_LIMIT, Span};
use crate::domain::base::text::Untrusted;
use crate::domain::review::check::Check;

pub(super) const CHECK_NAME: &str = "Standcall";
const NEEDS: &str = "Checks: write";
const TITLE_LIMIT: usize = 200;
/// GitHub takes 65,535 bytes.
const SUMMARY_LIMIT: usize = 60_000;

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
        let output = json!({ "title": title, "summary": markdown(&check.summary) });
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

fn markdown(lines: &[Line]) -> String {
    let mut summary = String::new();
    for (shown, line) in lines.iter().enumerate() {
        let paragraph: String = line.0.iter().map(span).collect();
        if summary.len() + paragraph.len() > SUMMARY_LIMIT {
            return format!("{summary}… and {} more", lines.len() - shown);
        }
        summary += paragraph.trim_start();
        summary += "\n\n";
    }
    summary
}

fn span(span: &Span) -> String {
    match span {
        Span::Text(text) => text.chars().map(escaped).collect(),
        Span::Outside(text) => code(&text.line(OUTSIDE_LIMIT)),
        Span::Code(text) => code(&Untrusted::new(&**text).line(OUTSIDE_LIMIT)),
        Span::Link(address) => format!("<{}>", address.replace(['<', '>', ' ', '\r', '\n'], "")),
    }
}

fn escaped(c: char) -> String {
    match c {
        // GitHub looks for mentions after it has undone the escapes, so a word joiner breaks them up.
        '@' => "@\u{2060}".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '#' | '~' | '|' | '&' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    }
}

/// Nothing in a code span mentions, links or formats.
fn code(text: &str) -> String {
    format!("` {} `", text.replace('`', "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_mentions_nobody_and_outside_text_stays_in_its_span() {
        let title = Untrusted::new("` @acme/all\n# [a](https://x.example)");
        let line = Line::of("@renovate[bot] holds ").outside(&title);
        assert_eq!(
            markdown(&[line]),
            "@\u{2060}renovate\\[bot\\] holds ` ' @acme/all # [a](https://x.example) `\n\n"
        );
    }

    #[test]
    fn a_long_summary_ends_with_a_count() {
        let summary = markdown(&vec![Line::of("x".repeat(998)); 100]);
        assert!(summary.len() < 65_535 && summary.ends_with("… and 40 more"));
    }
}
