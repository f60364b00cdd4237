//! What somebody types to find a pull request.

use super::ids::RepoName;
use super::subject::PullRef;

const WORDS: usize = 10;
const WORD_LENGTH: usize = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Search {
    pub repo: Option<RepoName>,
    /// A repository's name without its owner, in lower case.
    pub short_repo: Option<String>,
    pub number: Option<u32>,
    /// In lower case. Each must be in the title, or be its number, its repository or its author.
    pub words: Vec<String>,
}

impl Search {
    /// `acme/api#7`, its address, `api#7` or `#7`. Anything else is words.
    pub fn parse(typed: &str) -> Self {
        let typed = typed.trim();
        if let Ok(PullRef { repo, number }) = typed.parse() {
            return Self { repo: Some(repo), number: Some(number), ..Self::default() };
        }
        if let Some((repo, number)) = typed.split_once('#')
            && repo.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            && let Ok(number) = number.parse()
        {
            let short_repo = (!repo.is_empty()).then(|| repo.to_lowercase());
            return Self { short_repo, number: Some(number), ..Self::default() };
        }
        let words = typed.split_whitespace().take(WORDS);
        Self {
            words: words.map(|word| word.to_lowercase().chars().take(WORD_LENGTH).collect()).collect(),
            ..Self::default()
        }
    }

    pub fn is_a_bare_number(&self) -> bool {
        matches!(&self.words[..], [word] if word.parse::<u32>().is_ok())
    }
}
