//! A CODEOWNERS file, as GitHub reads it.

use std::collections::HashMap;

/// GitHub ignores a file of this size or more.
const SIZE_LIMIT: usize = 3 << 20;

#[derive(Clone, Debug, Default)]
pub struct CodeOwners {
    rules: Vec<(Pattern, Vec<String>)>,
    /// The rules that a path can match only if it has this folder or file name, in order.
    by_name: HashMap<String, Vec<usize>>,
    /// Those that spell out no name.
    general: Vec<usize>,
}

impl CodeOwners {
    /// Lines that GitHub would reject are skipped, as it skips them.
    pub fn parse(text: &str) -> Self {
        if text.len() >= SIZE_LIMIT {
            return Self::default();
        }
        let rules: Vec<_> = text.trim_start_matches('\u{feff}').lines().filter_map(rule).collect();
        let mut uses: HashMap<&str, usize> = HashMap::new();
        rules
            .iter()
            .flat_map(|(pattern, _)| pattern.names())
            .for_each(|name| *uses.entry(name).or_default() += 1);
        let (mut by_name, mut general) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (line, (pattern, _)) in rules.iter().enumerate() {
            match pattern.names().min_by_key(|name| uses.get(name)) {
                Some(rarest) => by_name.entry(rarest.to_owned()).or_default().push(line),
                None => general.push(line),
            }
        }
        Self { rules, by_name, general }
    }

    /// The owners on the last line that matches: `ada`, `acme/auth` or an email address.
    pub fn owners_of(&self, path: &str) -> &[String] {
        let parts = parts(path);
        let last_in =
            |lines: &[usize]| lines.iter().copied().rfind(|line| self.rules[*line].0.covers(&parts));
        self.worth_trying(&parts).filter_map(last_in).max().map_or(&[], |line| &self.rules[line].1)
    }

    fn worth_trying(&self, parts: &[&str]) -> impl Iterator<Item = &[usize]> {
        parts.iter().filter_map(|part| self.by_name.get(*part)).chain([&self.general]).map(Vec::as_slice)
    }
}

fn rule(line: &str) -> Option<(Pattern, Vec<String>)> {
    let line = line.trim();
    let mut escaped = false;
    let end = line.find(|c: char| {
        let ends = !escaped && c.is_whitespace();
        escaped = !escaped && c == '\\';
        ends
    });
    let (pattern, rest) = line.split_at(end.unwrap_or(line.len()));
    let owners = rest.split('#').next()?.split_whitespace().map(owner).collect::<Option<_>>()?;
    Some((Pattern::new(pattern)?, owners))
}

fn owner(word: &str) -> Option<String> {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    match word.split_once('@')? {
        ("", name) => name.splitn(2, '/').all(is_name).then(|| name.to_owned()),
        (_, host) => is_name(host).then(|| word.to_owned()),
    }
}

/// A path pattern: like gitignore's, but with no `!` or `[ ]`, and `docs/*` does not descend.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(Vec<Step<Segment>>);

#[derive(Clone, Debug, PartialEq)]
enum Step<T> {
    /// Any number of items, or none.
    Many,
    One(T),
}

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    Exactly(String),
    /// `None` is `?`.
    Like(Vec<Step<Option<char>>>),
}

impl Pattern {
    /// `None` for what GitHub does not take as a pattern.
    pub fn new(pattern: &str) -> Option<Self> {
        if pattern.starts_with(['!', '#']) || pattern.starts_with("\\#") || pattern.contains("***") {
            return None;
        }
        let (body, directory) = pattern.strip_suffix('/').map_or((pattern, false), |body| (body, true));
        let mut steps = if body.contains('/') { Vec::new() } else { vec![Step::Many] };
        let body = body.strip_prefix('/').unwrap_or(body);
        for part in body.split('/') {
            steps.push(if part == "**" { Step::Many } else { Step::One(Segment::new(part)?) });
        }
        let last = body.rsplit('/').next();
        if directory || last == Some("**") {
            steps.extend([Step::One(Segment::Like(vec![Step::Many])), Step::Many]);
        } else if last != Some("*") {
            steps.push(Step::Many);
        }
        Some(Self(steps))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.covers(&parts(path))
    }

    /// The segments without a wildcard.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::One(Segment::Exactly(name)) => Some(name.as_str()),
            _ => None,
        })
    }

    fn covers(&self, parts: &[&str]) -> bool {
        wildcard(&self.0, parts.iter(), |segment, part| segment.matches(part))
    }
}

impl Segment {
    fn new(text: &str) -> Option<Self> {
        if !text.contains(['*', '?', '\\']) {
            return (!text.is_empty()).then(|| Self::Exactly(text.to_owned()));
        }
        let mut steps = Vec::new();
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            steps.push(match c {
                '*' => Step::Many,
                '?' => Step::One(None),
                '\\' => Step::One(Some(chars.next()?)),
                c => Step::One(Some(c)),
            });
        }
        Some(Self::Like(steps))
    }

    fn matches(&self, part: &str) -> bool {
        match self {
            Self::Exactly(text) => text == part,
            Self::Like(steps) => {
                wildcard(steps, part.chars(), |wanted, c| wanted.is_none_or(|wanted| wanted == c))
            }
        }
    }
}

fn parts(path: &str) -> Vec<&str> {
    path.trim_start_matches('/').split('/').collect()
}

/// Only the latest `Many` is ever retried, so no pattern can take exponential time.
fn wildcard<T, I: Iterator + Clone>(
    mut steps: &[Step<T>],
    mut items: I,
    fits: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let mut retry = None;
    loop {
        let advanced = match steps.split_first() {
            Some((Step::Many, [])) => return true,
            Some((Step::Many, rest)) => {
                retry = Some((rest, items.clone()));
                Some(rest)
            }
            Some((Step::One(step), rest)) => {
                items.next().is_some_and(|item| fits(step, item)).then_some(rest)
            }
            None if items.next().is_none() => return true,
            None => None,
        };
        if let Some(rest) = advanced {
            steps = rest;
            continue;
        }
        let Some((rest, skipped)) = &mut retry else { return false };
        if skipped.next().is_none() {
            return false;
        }
        (steps, items) = (*rest, skipped.clone());
    }
}

/// The paths to look up for one that was typed, the likelier first. Nothing tells `src/auth` from a file.
pub fn as_file_or_folder(typed: &str) -> Vec<String> {
    let path = typed.trim_start_matches("./").trim_matches('/');
    let (file, inside) = (path.to_owned(), format!("{path}/_").trim_start_matches('/').to_owned());
    match path.rsplit('/').next().is_some_and(|name| name.contains('.')) {
        _ if typed.ends_with('/') || path.is_empty() => vec![inside],
        true => vec![file],
        false => vec![inside, file],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_github_documents() {
        let cases = [
            ("*", "a/b/c.rs", true),
            ("*.js", "web/app.js", true),
            ("*.js", "web/app.JS", false),
            ("docs/*", "docs/start.md", true),
            ("docs/*", "docs/build/start.md", false),
            ("docs/*", "web/docs/start.md", false),
            ("apps/", "web/apps/main.rs", true),
            ("apps/", "web/apps", false),
            ("/docs/", "docs/a/b.md", true),
            ("/docs/", "web/docs/a.md", false),
            ("**/logs", "build/deep/logs/today.txt", true),
            ("src/**/test?.rs", "src/test1.rs", true),
            ("src/**/test?.rs", "src/a/b/test12.rs", false),
            ("src/**", "src", false),
            ("/pages/[id].tsx", "pages/[id].tsx", true),
            ("/pages/[id].tsx", "pages/i.tsx", false),
            (r"what\?", "whats", false),
        ];
        for (pattern, path, expected) in cases {
            assert_eq!(Pattern::new(pattern).unwrap().matches(path), expected, "{pattern} on {path}");
        }
        for pattern in ["", "/", "!vendor", r"\#notes", "a/***", "a//b", "a\\"] {
            assert_eq!(Pattern::new(pattern), None, "{pattern}");
        }
    }

    #[test]
    fn the_last_valid_line_that_matches_wins() {
        let owners = CodeOwners::parse(
            "\u{feff}* @ada\r\n\
             # /src/ @nobody\r\n\
             /src/\t@acme/core bo@example.org # and not @cy\r\n\
             /src/generated/\r\n\
             /src/auth/ @dee not-an-owner\r\n\
             /User\\ Guide/ @eve\r\n",
        );
        assert_eq!(owners.owners_of("README.md"), ["ada"]);
        assert_eq!(owners.owners_of("src/auth/token.rs"), ["acme/core", "bo@example.org"]);
        assert_eq!(owners.owners_of("User Guide/start.md"), ["eve"]);
        assert!(owners.owners_of("src/generated/api.rs").is_empty());
    }

    #[test]
    fn a_path_is_tried_only_against_the_lines_that_could_match_it() {
        let lines: String = (0..2000).map(|n| format!("**/src/x{n}/**/*.go @owner{n}\n")).collect();
        let owners = CodeOwners::parse(&format!("* @ada\n{lines}*_test.go @bo\n"));
        assert_eq!(owners.worth_trying(&parts("src/x7/a/b.go")).flatten().count(), 3);
        for (path, owner) in [("src/x7/a/b.go", "owner7"), ("src/x7/b_test.go", "bo"), ("x7/b.go", "ada")] {
            assert_eq!(owners.owners_of(path), [owner]);
        }
    }

    #[test]
    fn a_pattern_full_of_wildcards_still_ends() {
        let pattern = Pattern::new(&format!("{}{}b", "**/a/".repeat(40), "*a".repeat(40))).unwrap();
        assert!(!pattern.matches(&format!("{}{}", "a/".repeat(100), "a".repeat(100))));
    }
}
