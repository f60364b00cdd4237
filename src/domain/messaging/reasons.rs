//! Why this person, in the words of a notice.

use crate::domain::asks::ask::Item;
use crate::domain::asks::end::End;
use crate::domain::asks::reasons::{Rule, Stale};
use crate::domain::asks::request::{Customer, Event, Provenance};
use crate::domain::asks::why::{Pick, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, names};

/// Why this person, and what has changed since they last looked.
pub fn why(item: &Item) -> Line {
    let author = item.author.as_ref().map_or("the author", Login::as_str);
    let yours = |blocking: &bool| if *blocking { "You asked for changes" } else { "You commented" };
    let text = match &item.why {
        Why::Solicited | Why::ReviewRequested { blocking: false } if item.pick.is_some() => {
            return item.pick.as_ref().map(|pick| picked(pick, author)).unwrap_or_default();
        }
        Why::Asked { news, customer, .. } => return asked(item, news.as_ref(), customer.as_ref()),
        Why::NeedsHolder { let_go: None } => "It has no owner. Hand it to somebody".to_owned(),
        Why::NeedsHolder { let_go: Some(Event { by, note, .. }) } => {
            let how = note.as_ref().map(|note| note.line(40)).unwrap_or_default();
            format!("It is no longer with {by} ({how}). Hand it to somebody else, or close it")
        }
        Why::Solicited => format!("{author} needs a reviewer"),
        Why::ReviewRequested { blocking: true } => {
            format!("You asked for changes; {author} wants another look")
        }
        Why::ReviewRequested { blocking: false } => format!("Your review of {author}'s change is requested"),
        Why::FindingAddressed { blocking } => format!("{}; {author} has pushed since", yours(blocking)),
        Why::AuthorReplied { blocking } => {
            return Line::of(format!(
                "{}; {author} has replied, with no change to the code",
                yours(blocking)
            ));
        }
        Why::StaleApproval { stale: Stale::ChangeDiffers } => {
            format!("You approved; {author} has changed the code since")
        }
        Why::StaleApproval { stale } => format!("You approved, but {stale}"),
        Why::ChangesRequested { by } => format!("{} asked for changes", names(by)),
        Why::Feedback { by } => format!("{} commented without approving", names(by)),
        Why::ChecksFailing => "Its checks fail, and reviewers are not asked until they pass".to_owned(),
        Why::NeedsReviewer { vacancies, untold, gone } => needs_reviewer(*vacancies, untold, gone),
        Why::BlockStuck { by } => {
            format!(
                "It is stuck: {} asked for changes and has not come back. Reach them, or have the review dismissed",
                names(by)
            )
        }
        Why::ReadyToMerge { by } => format!("It is ready to merge: {} approved", names(by)),
        Why::Reassigned { from, because, to } => {
            let left = match because {
                End::Passed => "passed on it",
                End::Away => "is away",
                _ => "did not get to it",
            };
            let now = if to.is_empty() { String::new() } else { format!("; it goes to {}", names(to)) };
            format!("{from} {left}{now}")
        }
        Why::PingPong { of } => {
            format!(
                "This has gone back and forth so often that further pings to {} are on hold. It may need a person",
                names(of)
            )
        }
    };
    match (&item.difference, &item.why) {
        (Some(link), Why::ReviewRequested { .. }) => {
            Line::of(format!("{text}. Since you last looked: ")).link(link)
        }
        (Some(link), Why::FindingAddressed { .. } | Why::StaleApproval { .. }) => {
            Line::of(format!("{text}: ")).link(link)
        }
        _ => Line::of(text),
    }
}

fn asked(item: &Item, news: Option<&Event>, customer: Option<&Customer>) -> Line {
    let mut line = Line::of(format!("From {}", item.request.as_ref().map_or("", Provenance::sender)));
    if let Some(Customer { id, next_action }) = customer {
        line = line
            .text(", for the customer ")
            .outside(&Untrusted::new(id.native()))
            .text(". Next: ")
            .note(next_action);
    }
    let Some(Event { by, change, note, .. }) = news else { return line };
    let line = line.text(format!(". {by} says {}: ", change.to_string().replace('_', " ")));
    line.note(&note.clone().unwrap_or_default())
}

fn picked(pick: &Pick, author: &str) -> Line {
    let opening = match (&pick.passed_by, pick.rule, &pick.of) {
        (Some(from), ..) => return Line::of(format!("{from} passed {author}'s change to you")),
        (None, Rule::TeamRequest, Some(team)) => {
            format!("A review of {author}'s change is requested of {team}")
        }
        (None, Rule::Approvals, _) => format!("{author}'s change needs a reviewer"),
        (None, rule, _) => format!("{author}'s change needs {rule}"),
    };
    (0..).zip(&pick.grounds).fold(Line::of(opening), |line, (count, ground)| {
        let mut line = line.text(if count == 0 { ". Why you: " } else { "; " });
        line.0.extend(ground.line().0);
        line
    })
}

fn needs_reviewer(vacancies: u32, untold: &[Login], gone: &[Login]) -> String {
    let gone = (!gone.is_empty()).then(|| format!("{} will not be reviewing it", names(gone)));
    let untold = (!untold.is_empty()).then(|| format!("{} could not be told about it", names(untold)));
    let vacant = (vacancies > 0)
        .then(|| format!("It needs {}, and nobody is free to ask", counted(vacancies, "more reviewer")));
    let facts: Vec<_> = [gone, untold, vacant].into_iter().flatten().collect();
    format!("{}. Please find somebody", facts.join(". "))
}
