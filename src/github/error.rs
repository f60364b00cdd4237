//! What can go wrong in a call, sorted by what the caller should do about it.

use jiff::Timestamp;

use crate::domain::base::text::Untrusted;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached. Calls resume at {until:.0}.")]
    RateLimited { until: Timestamp },
    /// Nothing was sent, so as to stay within GitHub's limit on writes.
    #[error("Writes to GitHub are spaced out. The next can go at {until:.0}.")]
    TooSoon { until: Timestamp },
    /// Worth another try. An answer with a part missing is one of these.
    #[error("GitHub is unavailable: {0}")]
    Unavailable(String),
    /// Worth another try too.
    #[error("GitHub is unavailable: it did not answer in time.")]
    TimedOut,
    #[error("GitHub has no such repository or pull request, or does not show it to these credentials.")]
    Gone,
    #[error("The GitHub App is uninstalled from this account.")]
    Uninstalled,
    #[error("The GitHub App is suspended on this account.")]
    Suspended,
    /// Bad credentials or a missing permission, with the fix.
    #[error("{0}")]
    Forbidden(String),
    /// The same call would be turned down again.
    #[error("GitHub turned the call down: {0}")]
    Rejected(String),
}

impl Error {
    pub(super) fn lacks(permission: &str, message: &str) -> Self {
        Self::Forbidden(format!(
            "GitHub refused a call that needs {permission}: {}\n\
             Fix: grant it to the App or token, and have the account's owner accept the change.",
            quoted(message)
        ))
    }

    /// For a call about the App itself, where "not found" means a wrong id or address.
    pub(super) fn of_the_app(self) -> Self {
        match self {
            Self::Gone => Self::Forbidden(
                "GitHub knows no such App.\nFix: check github.app_id and github.api_url, \
                 which ends in /api/v3 on Enterprise Server."
                    .into(),
            ),
            other => other,
        }
    }

    pub(super) fn unreadable(error: &serde_json::Error) -> Self {
        // serde's own message can quote the value, which may be a token.
        Self::Unavailable(format!(
            "its answer is not what its API documents (line {}, column {}). Is the API address right?",
            error.line(),
            error.column()
        ))
    }
}

/// GitHub's own words, made safe for a log line.
pub(super) fn quoted(message: &str) -> String {
    let message = Untrusted::new(message);
    if message.looks_secret() { "(withheld)".to_owned() } else { format!("\"{}\"", message.line(200)) }
}

/// The answer for a feature that the repository's plan lacks. It means that there are no rules.
pub(super) fn asks_for_upgrade(message: &str) -> bool {
    message.contains("Upgrade to GitHub")
}
