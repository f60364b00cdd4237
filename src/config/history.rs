//! A review history for `standcall backtest`: one merged change a line, as JSON.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::error::{ConfigError, Place};
use crate::domain::base::ids::UserId;
use crate::domain::base::text::Untrusted;
use crate::domain::review::snapshot::Merge;

const SIZE_LIMIT: u64 = 128 << 20;
const FIX: &str = r#"write one change a line, like {"at": 1767225600, "author": "ada", "files": ["src/auth.rs"], "reviewers": ["bo"]}."#;

#[derive(Deserialize)]
struct Change {
    /// Unix seconds.
    at: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    author: Option<String>,
    files: Vec<String>,
    reviewers: Vec<String>,
}

/// The changes, oldest first. Names become ids in the order they appear, compared as logins are.
pub fn load(path: &Path) -> Result<Vec<Merge>, ConfigError> {
    let text = super::read_text(path, SIZE_LIMIT)?;
    let place = Place::file(path);
    let mut ids = HashMap::new();
    let mut id = |name: &String| {
        let next = UserId(ids.len() as i64 + 1);
        *ids.entry(name.trim().to_lowercase()).or_insert(next)
    };

    let mut history = Vec::new();
    for (number, line) in (1u32..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let bad = |cause: String| ConfigError::new(place.at(number as usize), cause, FIX);
        if !line.trim_start().starts_with('{') {
            return Err(bad(
                "this line is not a JSON object; a list, a comment or a fence is not read".to_owned()
            ));
        }
        let change: Change = serde_json::from_str(line).map_err(|error| {
            let why = error.to_string().replace(" at line 1 column ", ", at column ");
            bad(format!("this is not a change: {}", Untrusted::new(why).line(160)))
        })?;
        history.push(Merge {
            number,
            at: Timestamp::from_second(change.at as i64).map_err(|_| {
                bad("at is out of range; it counts seconds since 1970, not milliseconds".to_owned())
            })?,
            author: change.author.as_ref().map(&mut id),
            paths: change.files,
            reviewers: change.reviewers.iter().map(&mut id).collect(),
        });
    }
    if history.iter().all(|merge| merge.reviewers.is_empty()) {
        return Err(ConfigError::new(place, "it holds no reviewed change", FIX));
    }
    history.sort_by_key(|merge| merge.at);
    Ok(history)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str =
        r#"{"at": 200, "author": "Ada", "files": ["a.rs"], "reviewers": ["bo"], "title": "x"}"#;

    fn read(text: &str) -> Result<Vec<Merge>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        load(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn changes_are_sorted_and_one_name_is_one_id() {
        let earlier = r#"{"at": 100.5, "author": null, "files": [], "reviewers": [" ada"]}"#;
        let history = read(&format!("\u{feff}{LINE}\r\n\r\n{earlier}\r\n")).unwrap();
        assert_eq!(history.iter().map(|merge| merge.number).collect::<Vec<_>>(), [3, 1]);
        assert_eq!(history[0].reviewers, [history[1].author.unwrap()]);
        assert_ne!(history[0].reviewers, history[1].reviewers);
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        let cases = [
            (LINE.replace("files", "paths"), ":2: this is not a change: missing field `files`"),
            (LINE.replace("author", "by"), ":2: this is not a change: missing field `author`"),
            (LINE.replace("200", "1767225600000"), ":2: at is out of range"),
            (format!("[{LINE}]"), ":2: this line is not a JSON object"),
            (LINE[..30].to_owned(), ":2: this is not a change: EOF"),
        ];
        for (line, expected) in cases {
            let error = read(&format!("{LINE}\n{line}")).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
        assert!(read("\n").unwrap_err().contains("no reviewed change"));
    }
}
