//! Stops text from being taken for a mention or an address, without changing how it looks.
//!
//! No provider can be told not to link, and some agents wake on an id anywhere in a message.
//! So a zero-width space goes in wherever such a pattern would have to be unbroken.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

const BREAK: char = '\u{200b}';

/// One line in which nobody is mentioned.
pub fn mentions(text: &str) -> String {
    let mut defused = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '@' => defused.extend([c, BREAK]),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => defused.push(' '),
            _ => defused.push(c),
        }
    }
    defused
}

/// One line in which nobody is mentioned and nothing links. Versions, times of day and paths such
/// as `std::fmt` are left as they are.
pub fn mentions_and_links(text: &str) -> String {
    static IPV4: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+){3}").expect("the pattern is valid"));
    let has_ip_address = IPV4.is_match(text);
    let mut defused = String::with_capacity(text.len());
    let mut before = ' ';
    let text = mentions(text);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let after = chars.peek().copied().unwrap_or(' ');
        let joins = match c {
            '.' | '。' | '．' | '｡' => {
                after.is_alphabetic() || (has_ip_address && after.is_ascii_digit())
            }
            ':' => {
                let is_path = after == ':' || (before == ':' && after != '/');
                let is_time = before.is_ascii_digit() && after.is_ascii_digit();
                !(after == ' ' || is_path || is_time)
            }
            '/' => before != '/' && after == '/',
            _ => false,
        };
        defused.push(c);
        defused.extend(joins.then_some(BREAK));
        before = c;
    }
    defused
}

/// A web address in a form that holds no space, angle bracket or mention. `None` for anything else.
pub fn address(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.as_str().replace('@', "%40"))
}

#[cfg(test)]
pub mod testing {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    pub fn seeded() -> Config {
        Config { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
    }

    /// Text put together from everything that means something to a chat client.
    pub fn hostile() -> impl Strategy<Value = String> {
        let pieces = "@room|@everyone|@here|@|eve|:|:example.org|<@1>|<@&2>|<#3>|<|>|</a>|<a href=\"x\">|<br>|&|\
                      &lt;|https|://|/|www|.|com|example.org|10.0.0.1|mailto:|discord.gg/x|[|]|(|)|*|_|~~|`|```|\
                      \\|#|# |-# |- |> |2. |\n|\r|\r\n|\u{85}|\u{2028}|\u{200b}|\u{202e}| |🦀";
        let pieces: Vec<_> = pieces.split('|').chain(["||"]).map(str::to_owned).collect();
        let piece = prop_oneof![9 => prop::sample::select(pieces), 1 => any::<char>().prop_map(String::from)];
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    /// Whether an eager client or agent would find a mention or an address in `text`.
    pub fn is_live(text: &str) -> bool {
        static LIVE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"@[!-~]|://|mailto:[a-z]|[a-z0-9]\.[a-z]{2}|[0-9]+(\.[0-9]+){3}").unwrap()
        });
        LIVE.is_match(text)
    }

    pub fn as_seen(text: &str) -> String {
        text.replace(BREAK, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_not_link_is_left_alone() {
        let title = "Bump std::fmt to v1.2.3 by 10:30. Note: a/b";
        assert_eq!(mentions_and_links(title), title);
    }

    #[test]
    fn only_web_addresses_are_links() {
        assert_eq!(address("https://x.example/a b>@room").unwrap(), "https://x.example/a%20b%3E%40room");
        assert_eq!(address("javascript:alert(1)"), None);
    }
}
