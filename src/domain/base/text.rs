//! Text that somebody else wrote.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A title, a path or a caller's words. It has no `Display`, so printing it takes a call that makes it
/// one inert line. Chat and HTML escape that further, and JSON carries it whole.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Untrusted(String);

impl Untrusted {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// One line of at most `limit` characters, with nothing invisible that could hide or reorder
    /// text. This is all that a terminal needs; chat and HTML escape the result further.
    pub fn line(&self, limit: usize) -> String {
        let line = visible(&self.0).split_whitespace().collect::<Vec<_>>().join(" ");
        if line.chars().count() <= limit {
            return line;
        }
        line.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
    }

    /// Every line, whole, for an escaper to quote one by one.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.trim().lines().map(visible)
    }

    /// For searching a message of ours: where an escaper has broken an address or a mention, there is a space.
    pub fn with_gaps_shown(&self) -> String {
        self.0.replace('\u{200b}', " ")
    }

    pub fn is_blank(&self) -> bool {
        self.line(2).is_empty()
    }

    pub fn char_count(&self) -> usize {
        self.0.chars().count()
    }

    /// Whether it holds something shaped like an access token or a private key.
    pub fn looks_secret(&self) -> bool {
        static SECRET: LazyLock<Regex> = LazyLock::new(|| {
            let shapes = [
                r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY",
                r"\bgh[pousr]_[\w.-]{20}",                   // GitHub
                r"\bgithub_pat_\w{20}",                      // GitHub, fine-grained
                r"\bglpat-[\w-]{20}",                        // GitLab
                r"\b(?:syt|syr|mct|mat|mar)_\w{20}",         // Matrix
                r"\b[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27}", // Discord
                r"\b(?:xox[abeprs]|xapp)-[\w-]{10}",         // Slack
                r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",            // AWS
                r"\bAIza[\w-]{35}",                          // Google
                r"\bsk-[\w-]{32}|\b[rs]k_live_\w{16}",       // model providers, Stripe
                r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}",   // JSON Web Token
                r"\bstandcall_[a-z0-9]{32}",                 // Standcall
            ];
            Regex::new(&format!("(?-u){}", shapes.join("|"))).expect("the shapes are valid patterns")
        });
        SECRET.is_match(&visible(&self.0))
    }
}

/// Says how long the text is, never what it is, so that it cannot reach a log by accident.
impl fmt::Debug for Untrusted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Untrusted({} bytes)", self.0.len())
    }
}

/// 128 bits of SHA-256, in hex.
pub fn digest(text: &str) -> String {
    hex::encode(&aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, text.as_bytes()).as_ref()[..16])
}

/// 48 bits of the same, for a column of numbers.
pub fn small_digest(text: &str) -> i64 {
    i64::from_str_radix(&digest(text)[..12], 16).unwrap_or_default()
}

/// Whether a character only shows itself: it cannot break a line, or hide or reorder other text.
pub fn is_inert(c: char) -> bool {
    !hides(c) && !breaks(c)
}

/// Without what could hide or reorder the text around it.
pub fn without_hidden(text: &str) -> String {
    text.replace(hides, "")
}

fn hides(c: char) -> bool {
    matches!(c, '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn breaks(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn visible(text: &str) -> String {
    text.chars().filter(|c| !hides(*c)).map(|c| if breaks(c) { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_one_bounded_line() {
        let title = Untrusted::new("Fix\r\n2. \u{202e}forged\u{1b}[31m \u{e0041}line");
        assert_eq!(title.line(80), "Fix 2. forged [31m line");
        assert_eq!(title.line(4), "Fix…");
    }

    #[test]
    fn tokens_and_keys_are_recognised_and_prose_is_not() {
        let token = format!("use ghs_1_{}", "aB3".repeat(12));
        for secret in [&token, "-----BEGIN RSA PRIVATE KEY-----"] {
            assert!(Untrusted::new(secret).looks_secret(), "{secret}");
        }
        assert!(
            !Untrusted::new("The ghp_ token of commit 9fceb02d0ae598e95dc970b7 is in the vault")
                .looks_secret()
        );
    }
}
