//! What somebody types to find a pull request.

use super::ids::RepoName;
use super::subject::PullRef;

const WORDS: usize = 10;
const WORD_LENGTH: usize = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Search {
    pub repo: Option<RepoName>,
    pub number: Option<u32>,
    /// In lower case. The title must have them all.
    pub words: Vec<String>,
}

impl Search {
    /// `acme/api#7`, its address, `#7` or `7`. Anything else is words.
    pub fn parse(typed: &str) -> Self {
        let typed = typed.trim();
        if let Ok(PullRef { repo, number }) = typed.parse() {
            return Self { repo: Some(repo), number: Some(number), ..Self::default() };
        }
        if let Ok(number) = typed.trim_start_matches('#').parse() {
            return Self { number: Some(number), ..Self::default() };
        }
        let words = typed.split_whitespace().take(WORDS);
        Self {
            words: words.map(|word| word.to_lowercase().chars().take(WORD_LENGTH).collect()).collect(),
            ..Self::default()
        }
    }
}
