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
            /// When an approval stops counting.
            stale: StaleWhen = StaleWhen::Owned, read as StaleWhen;
            /// What to do about a missing reviewer.
            solicit: Solicit = Solicit::Ask, read as Solicit;
            /// Whom to mention for a person.
            notify: Notify = Notify::Either, read as Notify;
            /// Whether authors are told when the turn is theirs.
            notify_author: bool = true, read as bool;
            /// Whether reviewers are asked only once the checks are green.
            wait_for_checks: bool = false, read as bool;
            /// How long an ask waits, so that a burst of events makes one message.
            settle: Duration = Duration::from_secs(20), read as Period<0, 1>;
            /// How long the author must be quiet before a reviewer is asked without a request.
            grace: Duration = Duration::from_mins(10), read as Period<0, 30>;
            /// How long a holder has before being asked to keep or pass. Days are working days.
            horizon: Duration = Duration::from_hours(2 * 24), read as Period<100, 365>;
            /// The same for an author who is not in the map, before somebody else is asked to decide.
            outsider_horizon: Duration = Duration::from_hours(10 * 24), read as Period<100, 365>;
            /// A pull request with one of these labels skips grace, batching and the load cap.
            urgent_labels: Vec<String> = words(["urgent", "hotfix"]), read as Vec<String>;
            /// How long a holder of such a pull request has.
            urgent_horizon: Duration = Duration::from_hours(2), read as Period<100, 365>;
            /// Whether somebody hears of each bot's pull request, or of all of them once a working day.
            bots: Bots = Bots::Batch, read as Bots;
            /// The room of the roster that hears what is flagged. Without it, operator_room does.
            alert_room: Option<RoomName> = None, read as RoomName, like r#""ops""#;
            /// A title that starts with one of these words is a draft.
            draft_titles: Vec<String> = words(["WIP", "[WIP]", "Draft:"]), read as Vec<String>;
            /// The most pings for one person and pull request in 24 hours.
            max_pings: u32 = 6, read as Count<1, 1000>;
            /// The most open asks that picks and the backlog may give one person.
            max_open_asks: u32 = 5, read as Count<1, 100_000>;
            /// A backlog pull request that has been idle this long is only reported.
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
            /// Whether to decide and log, but send nothing.
            dry_run: bool = false, read as bool;
            /// Whether the verdict is shown on GitHub as a check run.
            check_run: CheckRun = CheckRun::Off, read as CheckRun;
        }
    };
}
pub(crate) use policy_keys;
