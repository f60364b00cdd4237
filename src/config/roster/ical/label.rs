//! What kind of day an event says that it is. National feeds open the description with that.

/// The kinds of day that everybody has off.
const PUBLIC: [&str; 8] = [
    "public holiday",
    "national holiday",
    "federal holiday",
    "bank holiday",
    "gazetted holiday",
    "statutory holiday",
    "substitute holiday",
    "common local holiday",
];
const LONGEST_LABEL: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Public,
    /// A day that is marked, and worked.
    Observance,
    /// Another kind, such as one state's holiday.
    Other,
    None,
}

impl Label {
    pub fn of(description: &str) -> Self {
        let description = description.to_lowercase().replace("\\n", "\n");
        let (first_line, rest) = description.split_once('\n').unwrap_or((&description, ""));
        // Google follows an observance, in any language, with the way to its setting that hides them.
        if rest.contains("google") && rest.contains(" > ") {
            return Self::Observance;
        }
        let (label, is_set_apart) = match first_line.split_once(" - ") {
            Some((label, _)) => (label.trim(), true),
            None => (first_line.trim(), false),
        };
        if label.split(' ').count() > LONGEST_LABEL {
            Self::None
        } else if label.ends_with("observance") {
            Self::Observance
        } else if PUBLIC.contains(&label) {
            Self::Public
        } else if is_set_apart {
            Self::Other
        } else {
            Self::None
        }
    }
}
