//! Mentions as clients write them, turned back into ids.

use std::sync::LazyLock;

use html_escape::decode_html_entities;
use matrix_sdk::ruma::MatrixToUri;
use matrix_sdk::ruma::matrix_uri::MatrixId;
use regex::{Captures, Regex};

/// A command names the bot and one other person.
const PILLS_READ: usize = 10;

/// Element X writes a Markdown link into the plain text. Other clients write a display name there,
/// and link it in the HTML.
pub fn as_ids(text: &str, html: &str) -> String {
    static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[[^\[\]\n]*\]\(<?(https://matrix\.to/#/[^\s()<>]+)>?\)").expect("the pattern is valid")
    });
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<a [^<>]*href=["'](https://matrix\.to/#/[^"']+)["'][^<>]*>([^<]+)</a>"#)
            .expect("the pattern is valid")
    });
    let linked = |found: &Captures| user_behind(&found[1]).unwrap_or_else(|| found[0].to_owned());
    let text = MARKDOWN.replacen(text, PILLS_READ, linked);

    let (mut read, mut rest) = (String::new(), &*text);
    let own_words = html.rsplit("</mx-reply>").next().unwrap_or(html);
    for pill in ANCHOR.captures_iter(own_words).take(PILLS_READ) {
        if let Some(id) = user_behind(&pill[1])
            && let Some((before, after)) =
                around_word(rest, &id).or_else(|| around_word(rest, &decode_html_entities(&pill[2])))
        {
            read.extend([before.strip_suffix('@').unwrap_or(before), &id]);
            rest = after;
        }
    }
    read + rest
}

fn user_behind(link: &str) -> Option<String> {
    match MatrixToUri::parse(link).ok()?.id() {
        MatrixId::User(id) => Some(id.to_string()),
        _ => None,
    }
}

fn around_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let mut sides = text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    sides.find(|(before, after)| {
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
