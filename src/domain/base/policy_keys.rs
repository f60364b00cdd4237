//! Every key of the policy, declared once.
//!
//! An entry gives the description that errors and the reference show, the field of `Policy`, its default, and
//! the type in `config/values.rs` that reads and bounds it. One whose default is empty adds an example.

/// Hands the list to the macro `$declare`.
macro_rules! policy_keys {
    ($declare:ident) => {
        $declare! {
            /// How many approvals are needed where the branch has no rule.
            required_approvals: u32 = 1, read as Count<0, 100>;
            /// When an approval stops counting: after any change to the code, after a change to a file that the approver
            /// owns or nobody else does, after any push, or only when GitHub dismisses it.
            stale: StaleWhen = StaleWhen::Owned, read as StaleWhen;
            /// When a reviewer is missing: pick one and ask in chat, request them on GitHub too, or only flag it.
            solicit: Solicit = Solicit::Ask, read as Solicit;
            /// Whom to mention for a person: only their Stand, their Stand if they have one, only them, or both.
            notify: Notify = Notify::Either, read as Notify;
            /// Whether authors are told when the turn is theirs.
            notify_author: bool = true, read as bool;
            /// Whether reviewers are asked only once the checks are green, or after one horizon.
            wait_for_checks: bool = false, read as bool;
            /// How long every ping waits, so that a burst of events makes one message.
            settle: Duration = Duration::from_secs(20), read as Period<0, 1>;
            /// How long the author must be quiet before a reviewer is asked without a request.
            grace: Duration = Duration::from_mins(10), read as Period<0, 30>;
            /// The working time that somebody has for a step, before they are asked whether they keep it.
            horizon: Duration = Duration::from_hours(2 * 24), read as Period<100, 365>;
            /// The time that an author outside the roster has for a step, before somebody else is asked to decide.
            outsider_horizon: Duration = Duration::from_hours(10 * 24), read as Period<100, 365>;
            /// A pull request with one of these labels is urgent: it is told at once, however busy its reviewer is.
            urgent_labels: Vec<String> = words(["urgent", "hotfix"]), read as Vec<String>;
            /// The time that somebody has for a step on an urgent pull request.
            urgent_horizon: Duration = Duration::from_hours(2), read as Period<100, 365>;
            /// Whether somebody hears of each bot's pull request, or of all of them once a working day.
            bots: Bots = Bots::Batch, read as Bots;
            /// The room of the roster that hears what is stuck. Without it, operator_room does.
            alert_room: Option<RoomName> = None, read as RoomName, like r#""ops""#;
            /// A title that starts with one of these words is a draft.
            draft_titles: Vec<String> = words(["WIP", "[WIP]", "Draft:"]), read as Vec<String>;
            /// The most pings for one person and pull request in 24 hours.
            max_pings: u32 = 6, read as Count<1, 1000>;
            /// Somebody with so many open reviews is not picked. A review request on GitHub always reaches them.
            max_open_asks: u32 = 5, read as Count<1, 100_000>;
            /// A pull request that had been idle this long when it was first seen pings nobody until it changes.
            ignore_idle_after: Duration = Duration::from_hours(30 * 24), read as Period<0, 3650>;
            /// Pull requests with one of these labels are ignored.
            ignore_labels: Vec<String> = words(["autorelease: pending"]), read as Vec<String>;
            /// Pull requests by these GitHub logins are ignored.
            ignore_authors: Vec<Login> = Vec::new(), read as Vec<Login>, like r#"["dependabot[bot]"]"#;
            /// A pull request with one of these labels is reviewed as usual, but nobody is told to merge it.
            hold_labels: Vec<String> = words(["do-not-merge*", "do not merge", "hold", "on hold", "blocked"]),
                read as Vec<String>;
            /// While a pull request has one of these labels, the next step is its author's.
            author_labels: Vec<String> = words(["awaiting-author", "*waiting-on-author", "dequeued"]),
                read as Vec<String>;
            /// Plain accounts that are bots. A login that ends in -bot or -robot is one, unless it is a person in the roster.
            bot_logins: Vec<Login> = Vec::new(), read as Vec<Login>, like r#"["acme-ci"]"#;
            /// People are asked for a review only once these bots have reviewed, and the author has answered them.
            review_bots: Vec<Login> = Vec::new(), read as Vec<Login>, like r#"["copilot", "coderabbitai"]"#;
            /// The longest that a review waits for the review bots.
            review_bots_wait: Duration = Duration::from_hours(1), read as Period<0, 30>;
            /// Whether to decide and log, but send nothing and write nothing to GitHub.
            dry_run: bool = false, read as bool;
            /// Whether a check on GitHub shows the result. While approvals are missing or it is a draft, enforce fails.
            check_run: CheckRun = CheckRun::Off, read as CheckRun;
            /// Which pull requests get one comment on GitHub that says who has the next step.
            status_comment: StatusComments = StatusComments::Off, read as StatusComments;
        }
    };
}
pub(crate) use policy_keys;
