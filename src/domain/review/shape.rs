//! Reduces a comment's words to their shape. What is not recognised, in any language, is a statement.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::review::comments::Shape;

/// A longer line is a sentence that happens to begin like a command.
const LONGEST_COMMAND: usize = 6;
/// Bots that take commands after their name.
const COMMAND_BOTS: [&str; 8] =
    ["bors", "coderabbitai", "dependabot", "mergify", "mergifyio", "pytorchbot", "renovate", "rustbot"];
/// Commands that have no sign of their own.
const COMMAND_PHRASES: [&str; 12] = [
    "atlantis apply",
    "atlantis plan",
    "bors",
    "maintainer delegate",
    "maintainer merge",
    "ok to test",
    "pre-commit.ci",
    "r+",
    "r-",
    "r?",
    "retest this please",
    "test this please",
];
const PRAISE: &str = "+1 100 amazing approved awesome beautiful brilliant cheers congrats cool excellent \
    fantastic good great heart lgtm love lovely neat nice perfect rocket sgtm ship shipit tada thank thanks \
    thumbsup thx ty well wonderful";
/// Words that add nothing to praise.
const FILLER: &str = "a again ah all and catch done everything i is it job look looking looks lot many me \
    much now oh ok okay one really s so sounds stuff that this to too very work you";
const PRAISING_SIGNS: [char; 9] = ['👍', '🎉', '🚀', '❤', '🙏', '💯', '✅', '👌', '🙌'];
/// "Thanks for the quick fix" is thanks. More words than these may well go on to something else.
const LONGEST_THANKS: usize = 7;

static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
/// Code and addresses, where a `?` asks nothing and an `@` names nobody.
static VERBATIM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s:```.*?```|~~~.*?~~~)|`[^`\n]*`|https?://[^\s)]*[^\s)?]"));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^\w/])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)"));
static OPENING_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:(?:cc|fyi|hey|hi|hello|ping)[:,]?\s+)?@[a-z0-9]"));
static SIGNED_COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[/!][a-z][\w:-]*(?:\s|$)"));
static NOT_MINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\s*/standcall\s+not[\s-]+mine\b"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// All that is taken from a comment.
pub struct Reduced {
    pub shape: Shape,
    /// The logins and teams that it names, in lower case.
    pub names: Vec<String>,
    /// It opens by naming somebody.
    pub is_addressed: bool,
}

pub fn reduce(text: &str) -> Reduced {
    let visible = INVISIBLE.replace_all(text, "");
    let prose = VERBATIM.replace_all(&visible, "code");
    let mut has_command = false;
    let mut own_lines = Vec::new();
    for line in prose.lines().map(str::trim) {
        let is_quoted = line.starts_with('>');
        if is_command(line) {
            has_command = true;
        } else if !line.is_empty() && !is_quoted {
            own_lines.push(line);
        }
    }
    let own = own_lines.join("\n");
    let shape = if prose.lines().any(|line| NOT_MINE.is_match(line)) {
        Shape::NotMine
    } else if own.contains(['?', '？', '؟']) {
        Shape::Question
    } else if !own.is_empty() && !is_praise(&NAME.replace_all(&own, " ")) {
        Shape::Statement
    } else if has_command {
        Shape::Command
    } else if own.is_empty() {
        Shape::Silent
    } else {
        Shape::Praise
    };
    let names = NAME.captures_iter(&own).map(|found| found[1].to_ascii_lowercase()).collect();
    Reduced { shape, names, is_addressed: OPENING_NAME.is_match(&own) }
}

fn is_command(line: &str) -> bool {
    if line.split_whitespace().count() > LONGEST_COMMAND || line.ends_with('?') {
        return false;
    }
    let line = line.to_lowercase();
    let begins_with = |text: &str, words: &str| {
        text.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
    };
    if let Some(addressed) = line.strip_prefix('@') {
        return COMMAND_BOTS.iter().any(|bot| begins_with(addressed, bot));
    }
    SIGNED_COMMAND.is_match(&line) || COMMAND_PHRASES.iter().any(|phrase| begins_with(&line, phrase))
}

fn is_praise(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut praises = text.contains(PRAISING_SIGNS);
    for clause in text.split(['.', ',', ';', ':', '!', '(', '\n', '-', '–', '—']) {
        let words: Vec<_> = clause
            .split(|c: char| !c.is_alphanumeric() && c != '+')
            .filter(|word| !word.is_empty())
            .collect();
        if is_thanks_for_something(&words) {
            praises = true;
            continue;
        }
        for word in words {
            if is_among(PRAISE, word) {
                praises = true;
            } else if !is_among(FILLER, word) {
                return false;
            }
        }
    }
    praises
}

fn is_thanks_for_something(words: &[&str]) -> bool {
    let thanks = matches!(words, ["thanks" | "thx", "for", ..] | ["thank", "you", "for", ..]);
    let goes_on = words.iter().any(|word| matches!(*word, "but" | "please" | "though" | "however"));
    thanks && !goes_on && words.len() <= LONGEST_THANKS
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_shape(shape: Shape, texts: &[&str]) {
        for text in texts {
            assert_eq!(reduce(text).shape, shape, "{text:?}");
        }
    }

    #[test]
    fn commands_to_bots_are_told_from_sentences_that_begin_like_them() {
        let commands = ["/lgtm", "/lgtm\r\n/approve", "bors r+", "!bench", "@dependabot rebase", "r? @bo"];
        assert_shape(Shape::Command, &commands);
        assert_shape(Shape::Command, &["Thanks!\n\nbors merge", "/cc @ada @bo", "Retest this please"]);
        let sentences = [
            "/usr/bin/env is missing",
            "/health returns 500 whenever the cache is cold",
            "![screenshot](https://example.org/a.png)",
            "This needs a test.\n/hold",
            "borscht",
        ];
        assert_shape(Shape::Statement, &sentences);
    }

    #[test]
    fn praise_is_bare_only_with_nothing_else_in_it() {
        let bare =
            ["LGTM", "lgtm 👍", "👍", ":+1:", "+1", "Looks good to me, thanks @pat!", "Nice work :tada:"];
        assert_shape(Shape::Praise, &bare);
        assert_shape(Shape::Praise, &["Thanks for the quick fix!", "Ship it", "> Done.\n\nGreat, thank you"]);
        let more = [
            "LGTM, but rename it",
            "Not good",
            "Thanks for this but no",
            "Looks good. Add a test.",
            "Done.",
            "👎",
            "Nice `unwrap`",
            "Sieht gut aus",
        ];
        assert_shape(Shape::Statement, &more);
    }

    #[test]
    fn only_its_own_prose_can_ask_a_question() {
        assert_shape(
            Shape::Question,
            &["Why?", "LGTM?", "为什么？", "Seen https://example.org/a?", "/tmp ok?"],
        );
        let statements = [
            "Use `read()?` here",
            "```suggestion\nlet a = b?;\n```",
            "See https://example.org/?q=1",
            "> Why?\nBecause it is slow.",
        ];
        assert_shape(Shape::Statement, &statements);
        assert_shape(Shape::Silent, &["", " \n", "<!-- why? -->", "> Why?"]);
    }

    #[test]
    fn a_quote_an_address_and_code_name_nobody() {
        let reduced = reduce("> @cy said so\n@Ada, see bo@example.org and `@di` (@eve-2). cc @acme/auth");
        assert_eq!(reduced.names, ["ada", "eve-2", "acme/auth"]);
        assert!(reduced.is_addressed && reduce("cc @bo").is_addressed);
        assert!(!reduce("I agree with @bo").is_addressed);
    }
}
