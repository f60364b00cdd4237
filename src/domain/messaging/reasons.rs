//! Why this person, in the words of a notice.

use jiff::tz::TimeZone;

use crate::domain::asks::ask::Item;
use crate::domain::asks::end::End;
use crate::domain::asks::ground::Ground;
use crate::domain::asks::reasons::{Rule, Silence, Stale};
use crate::domain::asks::request::{Customer, Event, Provenance};
use crate::domain::asks::why::{Departure, Lack, Pick, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, day, names};

/// Why this person, and what has changed since they last looked.
pub fn why(item: &Item) -> Line {
    let author = item.author.as_ref().map_or("the author", Login::as_str);
    let pusher = item.traits.pusher_login.as_ref().map_or(author, Login::as_str);
    let yours = |blocking: &bool| if *blocking { "You asked for changes" } else { "You commented" };
    let text = match &item.why {
        _ if item.traits.optional => {
            format!("{author}'s change has its approvals now, so your review is optional")
        }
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
        Why::FindingAddressed { blocking } => format!("{}; {pusher} has pushed since", yours(blocking)),
        Why::AuthorReplied { blocking } => {
            return Line::of(format!(
                "{}; {author} has replied, with no change to the code",
                yours(blocking)
            ));
        }
        Why::StaleApproval { stale: Stale::ChangeDiffers } => {
            format!("You approved; {pusher} has changed the code since")
        }
        Why::StaleApproval { stale } => format!("You approved, but {stale}"),
        Why::ChangesRequested { by } => format!("{} asked for changes", names(by)),
        Why::Feedback { by } => format!("{} commented without approving", names(by)),
        Why::ChecksFailing { checks } if checks.is_empty() => {
            "Its checks fail, and reviewers are not asked until they pass".to_owned()
        }
        Why::ChecksFailing { checks } => return failing(checks),
        Why::Conflicts => "It cannot merge: it conflicts with its base branch".to_owned(),
        Why::MergeRefused { refusal } => format!("It cannot merge: {refusal}"),
        Why::NeedsDecision { undone, since, author_is } => {
            let (since, author) = (day(TimeZone::UTC.to_datetime(*since).date()), stands(author, *author_is));
            return Line::of(format!("It has had {} since {since}, and {author}. ", undone.words())).prose(
                "Say `take` to finish it yourself or `park until DATE` to wait, or close it on GitHub",
            );
        }
        Why::NeedsReviewer { vacancies, untold, gone, lack } => {
            needs_reviewer(*vacancies, untold, gone, lack)
        }
        Why::BlockStuck { by, back_on } => {
            let state =
                back_on.map_or("has not come back".to_owned(), |back| format!("is away until {}", day(back)));
            format!(
                "It is stuck: {} asked for changes and {state}. Reach them, or have the review dismissed",
                names(by)
            )
        }
        Why::ReadyToMerge { by, author_is } => {
            let approved = if by.is_empty() {
                "it needs no approval".to_owned()
            } else {
                format!("{} approved", names(by))
            };
            match author_is {
                Some(_) => format!(
                    "It is ready to merge: {approved}. Please merge it, since {}",
                    stands(author, *author_is)
                ),
                None => format!("It is ready to merge: {approved}"),
            }
        }
        Why::Reassigned { from, because, to, back_on } => {
            let left = back_on
                .map_or_else(|| let_go(from, *because), |back| format!("{from} is away until {}", day(back)));
            if to.is_empty() { left } else { format!("{left}; it goes to {}", names(to)) }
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
        _ if let Some(by) = &pick.added_by => {
            return Line::of(format!("{by} would like your review of {author}'s change"));
        }
        _ if pick.assigned => {
            return Line::of(format!("An operator has given you {author}'s change to review"));
        }
        (Some(from), ..) => return Line::of(format!("{from} passed {author}'s change to you")),
        (None, Rule::TeamRequest, Some(team)) => {
            format!("A review of {author}'s change is requested of {team}")
        }
        (None, Rule::Approvals, _) => format!("{author}'s change needs a reviewer"),
        (None, rule, _) => format!("{author}'s change needs {rule}"),
    };
    let opening = Line::of(
        pick.covers.iter().fold(opening, |opening, away| format!("{opening}, since {away} is away")),
    );
    // Having time is no reason to know the code, so it is never the only one given.
    let grounds = pick.grounds.iter().filter(|ground| !matches!(ground, Ground::Load { .. }));
    let mut reasons: Vec<_> = grounds.map(Ground::line_to_them).collect();
    reasons.extend(
        pick.team_is_full.then(|| Line::of("everybody in the team is full, and you have the fewest reviews")),
    );
    if reasons.is_empty() {
        return opening.text(". Nobody who is free knows these files better, and you have write access");
    }
    (0..).zip(reasons).fold(opening, |line, (count, reason)| {
        line.text(if count == 0 { ". Why you: " } else { "; " }).then(reason)
    })
}

fn needs_reviewer(vacancies: u32, untold: &[Login], gone: &[Departure], lack: &Lack) -> String {
    let gone = gone.iter().map(|gone| let_go(&gone.login, gone.how));
    let untold = (!untold.is_empty()).then(|| format!("{} could not be told about it", names(untold)));
    let needed = counted(vacancies, "more reviewer");
    let vacant = (vacancies > 0).then(|| match lack {
        Lack::NobodyFree => format!("It needs {needed}, and nobody is free to ask"),
        Lack::NoneOf { of } => format!("It needs an approval by {of}, and nobody else there can be asked"),
        Lack::RequestsRemoved => {
            format!("It needs {needed}. Two requests were removed, so Standcall picks no more")
        }
    });
    let facts: Vec<_> = gone.chain(untold).chain(vacant).collect();
    format!("{}. Please find somebody", facts.join(". "))
}

fn let_go(login: &Login, how: End) -> String {
    match how {
        End::Passed => format!("{login} passed on it"),
        End::Reassigned => format!("An operator took it from {login}"),
        End::Away => format!("{login} is away"),
        End::Left => format!("{login} is no longer in the roster"),
        End::Unreached => format!("{login} could not be reached"),
        _ => format!("{login} did not get to it"),
    }
}

/// Why a step is no longer the author's.
fn stands(author: &str, silence: Option<Silence>) -> String {
    let state = match silence {
        None => return "its author's account is gone".to_owned(),
        Some(Silence::Away) => "is away",
        Some(Silence::Inactive | Silence::LeftRoster) => "is no longer in the roster",
        Some(Silence::NoWriteAccess) => "has no write access",
        Some(Silence::UnmappedBot) => "is a bot",
        Some(Silence::Passed | Silence::Muted | Silence::Reassigned) => "has passed it on",
        Some(Silence::Unreached) => "could not be reached",
        Some(_) => "has not got to it",
    };
    format!("{author} {state}")
}

fn failing(checks: &[Untrusted]) -> Line {
    const NAMED: usize = 3;
    let opening = Line::of(format!(
        "It cannot merge: {}",
        if checks.len() == 1 { "a required check fails" } else { "required checks fail" }
    ));
    let line = (0..NAMED)
        .zip(checks)
        .fold(opening, |line, (place, check)| line.text(if place == 0 { " (" } else { ", " }).outside(check));
    line.text(if checks.len() > NAMED {
        format!(" and {} more)", checks.len() - NAMED)
    } else {
        ")".to_owned()
    })
}
