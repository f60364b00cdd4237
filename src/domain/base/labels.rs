//! Matches a pull request's labels against those that the policy lists.

/// The first of `labels` that fits one of `patterns`. Case does not count, and `*` stands for any text.
pub fn first_match<'a>(patterns: &[String], labels: &'a [String]) -> Option<&'a String> {
    labels.iter().find(|label| patterns.iter().any(|pattern| fits(pattern, label)))
}

pub(super) fn fits(pattern: &str, label: &str) -> bool {
    let pattern = pattern.to_lowercase();
    let label = label.to_lowercase();
    let Some((start, after_start)) = pattern.split_once('*') else { return pattern == label };
    let (middle, end) = after_start.rsplit_once('*').unwrap_or(("", after_start));
    let Some(mut rest) = label.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after_part)) = rest.split_once(part) else { return false };
        rest = after_part;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_label_fits_whole_in_any_case_and_a_star_stands_for_anything() {
        assert!(fits("hold", "HOLD") && !fits("hold", "threshold") && !fits("hold", "holder"));
        assert!(fits("do-not-merge*", "do-not-merge") && fits("do-not-merge*", "Do-Not-Merge/hold"));
        assert!(fits("*waiting-on-author", "S-waiting-on-author"));
        assert!(fits("a*b*c", "a/b/c") && !fits("a*b*c", "a/c") && !fits("ab*ba", "aba"));
    }
}
