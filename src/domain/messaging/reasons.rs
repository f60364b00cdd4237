//! Why this person, in the words of a notice.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::domain::asks::ask::Item;
use crate::domain::asks::end::End;
use crate::domain::asks::ground::Ground;
use crate::domain::asks::reasons::{MergeHold, MergeRefusal, Rule, Silence, Stale};
use crate::domain::asks::request::{Customer, Event, Provenance};
use crate::domain::asks::why::{Departure, Drafted, Lack, Pick, Reason, Reply, Return, Stake, Step, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, day, names};

/// Why this person, and what has changed since they last looked.
pub fn why(item: &Item) -> Line {
    let author = item.author.as_ref().map_or("the author", Login::as_str);
    let pusher = item.traits.pusher_login.as_ref().map_or(author, Login::as_str);
    let is_a_first_look = matches!(item.why, Why::Solicited | Why::ReviewRequested { blocking: false });
    if is_a_first_look && item.traits.optional {
        return Line::of(format!("{author}'s change has its approvals now, so your review is optional"));
    }
    if is_a_first_look && let Some(pick) = &item.pick {
        return picked(pick, author);
    }
    let with_difference = |text: String, lead: &str| match &item.difference {
        Some(address) => Line::of(format!("{text}{lead}")).link(address),
        None => Line::of(text),
    };
    match &item.why {
        Why::Solicited => Line::of(format!("{author} needs a reviewer")),
        Why::ReviewRequested { blocking } => {
            let text = if *blocking {
                format!("You asked for changes; {author} wants another look")
            } else {
                format!("Your review of {author}'s change is requested")
            };
            with_difference(text, ". Since you last looked: ")
        }
        Why::FindingAddressed { stake } => {
            with_difference(format!("{}; {pusher} has pushed since", yours(*stake)), ": ")
        }
        Why::AuthorReplied { stake, reply } => {
            Line::of(format!("{}; {author} {}", yours(*stake), replied(*reply)))
        }
        Why::ReviewUnfinished { stake } => Line::of(unfinished(*stake)),
        Why::StaleApproval { stale, counts } => {
            let text = match stale {
                Stale::ChangeDiffers => format!("You approved; {pusher} has changed the code since"),
                _ => format!("You approved, but {stale}"),
            };
            if *counts {
                let line =
                    Line::of(text).prose(". GitHub still counts your approval, so say `fine` if it holds");
                return item.difference.iter().fold(line, |line, address| line.text(": ").link(address));
            }
            with_difference(text, ": ")
        }
        Why::ThreadAnswered => {
            Line::of(format!("{author} has answered in your thread. Your approval stands"))
        }
        Why::ChangesRequested { by } => Line::of(format!("{} asked for changes", names(by))),
        Why::Feedback { by, comments, approved_by } => feedback(by, *comments, approved_by),
        Why::Labelled { label, red_checks } => {
            let line =
                Line::of("It is labelled ").outside(label).text(", so it is with you until that is removed");
            and_red(line, ". ", red_checks)
        }
        Why::StillADraft { drafted } => Line::of(draft(drafted, author)),
        Why::ChecksFailing { checks } if checks.is_empty() => {
            Line::of("Its checks fail, and reviewers are not asked until they pass")
        }
        Why::ChecksFailing { checks } => {
            let fails = if checks.len() == 1 { "a required check fails" } else { "required checks fail" };
            with_checks(Line::of(format!("It cannot merge: {fails}")), checks)
        }
        Why::Conflicts => Line::of("It cannot merge: it conflicts with its base branch"),
        Why::MergeRefused { refusal, unreported } if unreported.is_empty() => {
            Line::of(format!("It cannot merge: {refusal}"))
        }
        Why::MergeRefused { refusal, unreported } => {
            let opening = match refusal {
                MergeRefusal::Stalled | MergeRefusal::Blocked => "It cannot merge:".to_owned(),
                _ => format!("It cannot merge: {refusal}, and"),
            };
            let silent = if unreported.len() == 1 { "a required check has" } else { "required checks have" };
            with_checks(Line::of(format!("{opening} {silent} never reported")), unreported)
        }
        Why::NeedsDecision { undone, since, author_is } => decision(*undone, *since, author, *author_is),
        Why::NeedsReviewer { vacancies, untold, gone, lack } => {
            Line::of(needs_reviewer(*vacancies, untold, gone, lack))
        }
        Why::BlockStuck { by, back_on } => {
            let state = match back_on {
                Some(back_on) => format!("and is away until {}", day(*back_on)),
                None => "and that still stands".to_owned(),
            };
            let by = names(by);
            Line::of(format!(
                "It is stuck: {by} asked for changes {state}. Reach them, or have the review dismissed"
            ))
        }
        Why::ReadyToMerge { by, author_is, red_checks } => ready(by, author, *author_is, red_checks),
        Why::StillHeld { hold } => {
            let line = Line::of("It has been approved and on hold for 30 days, since ");
            let line = match hold {
                MergeHold::Label(label) => line.text("it is labelled ").outside(label),
                MergeHold::Title => line.text("its title says not to merge it"),
                MergeHold::Stacked => line.text("the pull request below it is still open"),
            };
            line.text(". Is it still wanted? You will not be asked again")
        }
        Why::NobodyAtWork { returns } => {
            let back = |one: &Return| format!("{} on {}", one.login, one.at.strftime("%a %-d %b at %H:%M"));
            let returns: Vec<_> = returns.iter().map(back).collect();
            Line::of(format!(
                "It is urgent, and nobody who has it can be told now. Back at work, by your clock: {}. \
                 Request somebody else if it cannot wait",
                returns.join("; ")
            ))
        }
        Why::Escalated { team, undone, with } => {
            let held = if with.is_empty() {
                "Nobody is left to take it".to_owned()
            } else {
                format!("It is with {} now", names(with))
            };
            Line::of(format!("You lead {team}, and this is stuck waiting for {}. {held}", awaited(*undone)))
        }
        Why::Reassigned { from, because, to, back_on } => {
            let left = match back_on {
                Some(back_on) => format!("{from} is away until {}", day(*back_on)),
                None => let_go(from, *because),
            };
            Line::of(if to.is_empty() { left } else { format!("{left}; it goes to {}", names(to)) })
        }
        Why::PingPong { of } => Line::of(format!(
            "This has gone back and forth so often that further pings to {} are on hold. It may need a person",
            names(of)
        )),
        Why::Asked { news, customer, .. } => asked(item, news.as_ref(), customer.as_ref()),
        Why::NeedsHolder { let_go: None } => Line::of("It has no owner. Hand it to somebody"),
        Why::NeedsHolder { let_go: Some(Event { by, note, .. }) } => {
            let how = note.as_ref().map(|note| note.line(40)).unwrap_or_default();
            Line::of(format!("It is no longer with {by} ({how}). Hand it to somebody else, or close it"))
        }
    }
}

fn yours(stake: Stake) -> &'static str {
    match stake {
        Stake::Review => "You commented",
        Stake::Block => "You asked for changes",
        Stake::Thread => "It cannot merge until your thread is resolved",
    }
}

fn replied(reply: Reply) -> &'static str {
    match reply {
        Reply::Comment => "has replied, with no change to the code",
        Reply::Resolved => "has resolved your threads, with no change to the code",
        Reply::HandedBack => "says that it is your turn",
    }
}

fn unfinished(stake: Stake) -> &'static str {
    match stake {
        Stake::Review => {
            "Your comment does not count as an approval. If you are content, approve it on GitHub"
        }
        Stake::Block => {
            "Your change request still stands, and a comment does not lift it. If you are content, approve it on GitHub"
        }
        Stake::Thread => {
            "It cannot merge until your thread is resolved. If you are content, resolve it on GitHub"
        }
    }
}

fn feedback(by: &[Login], comments: u32, approved_by: &[Login]) -> Line {
    let comments = counted(comments, "comment");
    if approved_by.is_empty() {
        return Line::of(format!("{} left {comments} for you to answer", names(by)));
    }
    let is_theirs = by.iter().all(|login| approved_by.contains(login));
    let from = if is_theirs { String::new() } else { format!(" from {}", names(by)) };
    Line::of(format!("{} approved, with {comments}{from} to answer", names(approved_by)))
}

fn draft(drafted: &Drafted, author: &str) -> String {
    match drafted {
        Drafted::By { login } => {
            format!("{login} made it a draft, which nobody reviews. Mark it ready when it is")
        }
        Drafted::ToAnswer => {
            "You have answered its reviewers, and it is still a draft. Mark it ready when it is".to_owned()
        }
        Drafted::ByAgent => {
            format!("{author} has finished this draft for you. Look it over, and then mark it ready")
        }
    }
}

fn awaited(undone: Reason) -> &'static str {
    match undone {
        Reason::ChangesRequested => "the requested changes",
        Reason::Feedback => "an answer to its comments",
        Reason::ChecksFailing => "its red checks to be fixed",
        Reason::Conflicts => "its conflicts to be resolved",
        Reason::MergeRefused => "GitHub to allow its merge",
        Reason::NeedsReviewer => "a reviewer",
        Reason::BlockStuck => "a change request to be lifted",
        Reason::StillADraft => "somebody to mark it ready",
        Reason::ReadyToMerge => "its author to merge it",
        _ if undone.step() == Some(Step::Review) => "a review",
        _ => "its author",
    }
}

fn decision(undone: Reason, since: Timestamp, author: &str, author_is: Option<Silence>) -> Line {
    let awaited = awaited(undone);
    let since = day(TimeZone::UTC.to_datetime(since).date());
    let cause = stands(author, author_is).map(|cause| format!(", and {cause}")).unwrap_or_default();
    Line::of(format!("{author}'s change has waited since {since} for {awaited}{cause}. "))
        .prose("Say `take` to finish it yourself or `park until DATE` to wait, or close it on GitHub")
}

fn ready(by: &[Login], author: &str, author_is: Option<Silence>, red_checks: &[Untrusted]) -> Line {
    let approved =
        if by.is_empty() { "it needs no approval".to_owned() } else { format!("{} approved", names(by)) };
    let line = match red_checks {
        [] => Line::of(format!("It is ready to merge: {approved}")),
        _ => {
            and_red(Line::of(format!("GitHub would merge it, since {approved}")), ". But note: ", red_checks)
        }
    };
    if author_is.is_none() {
        return line;
    }
    let ask = if red_checks.is_empty() { "Please merge it" } else { "Please merge it if that is fine" };
    match stands(author, author_is) {
        Some(cause) => line.text(format!(". {ask}, since {cause}")),
        None => line.text(format!(". {ask}")),
    }
}

fn and_red(line: Line, lead: &str, checks: &[Untrusted]) -> Line {
    match checks.len() {
        0 => line,
        1 => with_checks(line.text(format!("{lead}1 check is red")), checks),
        count => with_checks(line.text(format!("{lead}{count} checks are red")), checks),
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
        _ if let Some(agent) = &pick.agent => {
            return Line::of(format!("{agent} would like your review of {author}'s change"));
        }
        _ if let Some(by) = &pick.added_by => {
            return Line::of(format!("{by} would like your review of {author}'s change"));
        }
        _ if pick.grounds.contains(&Ground::Volunteered) => {
            return Line::of(format!("You offered to review {author}'s change"));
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
        Lack::NobodyAnswers => format!("It needs {needed}, and Standcall picks no more"),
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
        End::LostAccess => format!("{login} no longer has write access"),
        End::Unreached => format!("{login} could not be reached"),
        _ => format!("{login}'s review is past due"),
    }
}

/// Why a step is no longer the author's. Standcall cannot see all that they did, so time alone is no cause.
fn stands(author: &str, silence: Option<Silence>) -> Option<String> {
    let state = match silence {
        None => return Some("its author's account is gone".to_owned()),
        Some(Silence::Away) => "is away",
        Some(Silence::Inactive | Silence::LeftRoster) => "is no longer in the roster",
        Some(Silence::NoWriteAccess) => "has no write access",
        Some(Silence::UnmappedBot) => "is a bot",
        Some(Silence::Passed | Silence::Muted | Silence::Reassigned) => "has passed it on",
        Some(Silence::Unreached) => "could not be reached",
        Some(_) => return None,
    };
    Some(format!("{author} {state}"))
}

/// Names the first few in brackets.
fn with_checks(mut line: Line, checks: &[Untrusted]) -> Line {
    const NAMED: usize = 3;
    for (place, check) in checks.iter().take(NAMED).enumerate() {
        line = line.text(if place == 0 { " (" } else { ", " }).outside(check);
    }
    match checks.len().saturating_sub(NAMED) {
        0 => line.text(")"),
        more => line.text(format!(" and {more} more)")),
    }
}
