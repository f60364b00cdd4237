//! What keeps a pull request from being merged on purpose. It leaves the review as it is.

use super::facts::Facts;
use crate::domain::asks::reasons::MergeHold;
use crate::domain::base::labels;
use crate::domain::base::text::Untrusted;
use crate::domain::review::snapshot::Snapshot;

/// Work goes on being merged into these while a pull request for a release is open from them.
const LASTING_BRANCHES: [&str; 6] = ["main", "master", "trunk", "develop", "dev", "staging"];
/// After any other word, "do not merge" says what the change does.
const WORDS_OF_WAITING: [&str; 8] = ["yet", "until", "till", "before", "this", "it", "me", "please"];

pub fn hold(facts: &Facts) -> Option<MergeHold> {
    let pull = facts.pull;
    if let Some(label) = labels::first_match(&facts.policy.hold_labels, &pull.labels) {
        return Some(MergeHold::Label(Untrusted::new(label)));
    }
    if says_do_not_merge(&pull.title.line(usize::MAX)) {
        return Some(MergeHold::Title);
    }
    is_stacked(pull).then_some(MergeHold::Stacked)
}

/// Somebody has said that it is not to be merged. Many teams have a check that is red for just that.
pub fn is_held_by_choice(facts: &Facts) -> bool {
    hold(facts).is_some_and(|hold| hold != MergeHold::Stacked)
}

fn is_stacked(pull: &Snapshot) -> bool {
    if pull.stack_base.is_some() {
        return true;
    }
    let is_protected = pull.rules.ruleset_approvals > 0 || pull.rules.classic_approvals > 0;
    let is_lasting = is_protected || LASTING_BRANCHES.contains(&pull.base_branch.as_str());
    pull.cost.stacked_on.is_some() && !is_lasting
}

fn says_do_not_merge(title: &str) -> bool {
    let title = title.replace(['-', '_'], " - ").replace('’', "'");
    let is_a_boundary = |character: char| !character.is_alphanumeric() && !" '-".contains(character);
    title.split(is_a_boundary).any(|phrase| {
        let words: Vec<_> = phrase.split_whitespace().collect();
        (0..words.len()).any(|start| opens_with_a_hold(&words[start..]))
    })
}

fn opens_with_a_hold(words: &[&str]) -> bool {
    let mut said = String::new();
    for (position, word) in words.iter().enumerate().take(5) {
        if *word == "-" {
            continue;
        }
        said.push_str(&word.to_lowercase());
        if said == "dnm" {
            return true;
        }
        if matches!(said.as_str(), "donotmerge" | "don'tmerge" | "dontmerge") {
            let is_shouted = *word == word.to_uppercase();
            let next = words.get(position + 1).map(|next| next.to_lowercase());
            return is_shouted
                || next.is_none_or(|next| next == "-" || WORDS_OF_WAITING.contains(&next.as_str()));
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::says_do_not_merge;

    #[test]
    fn a_title_holds_when_it_speaks_of_the_pull_request_and_not_of_the_change() {
        for title in [
            "DO NOT MERGE try a new cache",
            "[do not merge] Try a new cache",
            "Do not merge - try a new cache",
            "do-not-merge: try a new cache",
            "Try a new cache (don’t merge yet)",
            "DNM: try a new cache",
            "Try a new cache, do not merge until Friday",
        ] {
            assert!(says_do_not_merge(title), "{title}");
        }
        for title in
            ["Do not merge duplicate keys", "Fix: don't merge empty configs", "Upgrade dnmap", "Merge"]
        {
            assert!(!says_do_not_merge(title), "{title}");
        }
    }
}
