//! What an author is asked, or whoever has their step in their place.

use super::saying::{Saying, Speaking, checks};
use crate::domain::asks::end::End;
use crate::domain::asks::reasons::{MergeRefusal, Silence};
use crate::domain::asks::why::{Departure, Drafted, Lack, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::counted;

/// `None` unless it is one of the author's steps.
pub fn saying(speaking: &Speaking, why: &Why) -> Option<Saying> {
    let voice = speaking.voice;
    let needs_a_fix = |what: Line| Saying::of(speaking.after_title(" needs a fix: ").then(what));
    Some(match why {
        Why::ChangesRequested { by } => {
            Saying::of(speaking.before_title(format!("{} asked you for changes: ", voice.names(by))))
        }
        Why::Feedback { by, comments, approved_by } => feedback(speaking, by, *comments, approved_by),
        Why::Labelled { label, red_checks } => {
            let labelled =
                Line::of("It is labelled ").named(label).text(", so remove that when you are done");
            let saying = Saying::of(speaking.after_title(" is back with you")).with(labelled);
            if red_checks.is_empty() { saying } else { saying.with(checks(red_checks).text(" failed")) }
        }
        Why::StillADraft { drafted } => draft(speaking, drafted),
        Why::ChecksFailing { checks: red } if red.is_empty() => {
            needs_a_fix(Line::of("its checks fail")).and("Reviewers are not asked until they pass")
        }
        Why::ChecksFailing { checks: red } => {
            needs_a_fix(checks(red).text(" failed")).and("It cannot merge until its required checks pass")
        }
        Why::Conflicts => needs_a_fix(Line::of("it conflicts with its base branch")),
        Why::MergeRefused { refusal, unreported } => refused(speaking, *refusal, unreported),
        Why::NeedsDecision { undone, since, author_is } => {
            let lead =
                speaking.before_title(format!("{}'s pull request needs your decision: ", speaking.author()));
            let cause = absence(*author_is).map(|cause| format!(", and {} {cause}", speaking.author()));
            let cause = cause.unwrap_or_default();
            Saying::of(lead)
                .and(format!("It has waited for {} since {}{cause}", undone.awaited(), voice.day_of(*since)))
                .and("Finish it yourself, let it wait, or close it on GitHub")
        }
        Why::NeedsReviewer { vacancies, untold, gone, lack } => {
            needs_reviewer(speaking, *vacancies, untold, gone, lack)
        }
        Why::BlockStuck { by, back_on } => {
            let state = match back_on {
                Some(back_on) => format!("and is away until {}", voice.day(*back_on)),
                None => "and that still stands".to_owned(),
            };
            Saying::of(speaking.after_title(" is blocked, and needs you to unblock it"))
                .and(format!("{} asked for changes {state}", voice.names(by)))
                .and("Reach them, or have their review dismissed")
        }
        Why::ReadyToMerge { by, author_is, red_checks } => ready(speaking, by, *author_is, red_checks),
        _ => return None,
    })
}

fn feedback(speaking: &Speaking, by: &[Login], comments: u32, approved_by: &[Login]) -> Saying {
    let (voice, comments) = (speaking.voice, counted(comments, "comment"));
    if approved_by.is_empty() {
        return Saying::of(
            speaking.before_title(format!("{} left {comments} for you to answer: ", voice.names(by))),
        );
    }
    let is_theirs = by.iter().all(|login| approved_by.contains(login));
    let from = if is_theirs { String::new() } else { format!(" from {}", voice.names(by)) };
    let approved = format!("{} approved, with {comments}{from} to answer: ", voice.names(approved_by));
    Saying::of(speaking.before_title(approved))
}

fn draft(speaking: &Speaking, drafted: &Drafted) -> Saying {
    let mark_it = "Nobody reviews a draft, so mark it ready when it is";
    match drafted {
        Drafted::By { login } => {
            let made = format!("{} made your pull request a draft: ", speaking.voice.name(login));
            Saying::of(speaking.before_title(made)).and(mark_it)
        }
        Drafted::ToAnswer => Saying::of(speaking.after_title(" is still a draft"))
            .and("You have answered its reviewers")
            .and(mark_it),
        Drafted::ByAgent => {
            let finished = format!("{} has finished a draft for you: ", speaking.author());
            Saying::of(speaking.before_title(finished)).and("Look it over, and then mark it ready")
        }
    }
}

fn refused(speaking: &Speaking, refusal: MergeRefusal, unreported: &[Untrusted]) -> Saying {
    let cannot_merge = speaking.after_title(" cannot merge: ");
    let silent =
        checks(unreported).text(if unreported.len() == 1 { " has" } else { " have" }).text(" never reported");
    let (lead, fix) = match refusal {
        MergeRefusal::Stalled | MergeRefusal::Blocked if !unreported.is_empty() => {
            return Saying::of(cannot_merge.then(silent))
                .and("Its base branch requires that, so get it to run");
        }
        MergeRefusal::ThrownOut => {
            (speaking.after_title(" fell out of the merge queue"), "See why on GitHub, and queue it again")
        }
        MergeRefusal::OpenThreads => (cannot_merge.text(refusal.to_string()), "Resolve them on GitHub"),
        MergeRefusal::Behind => (cannot_merge.text(refusal.to_string()), "Update its branch"),
        MergeRefusal::Stalled | MergeRefusal::Blocked => {
            (cannot_merge.text(refusal.to_string()), "Its merge box on GitHub says what is missing")
        }
    };
    let saying = Saying::of(lead).and(fix);
    if unreported.is_empty() { saying } else { saying.with(silent) }
}

fn ready(speaking: &Speaking, by: &[Login], author_is: Option<Silence>, red_checks: &[Untrusted]) -> Saying {
    let approved = match by {
        [] => "It needs no approval".to_owned(),
        _ => format!("{} approved", speaking.voice.names(by)),
    };
    let saying = if red_checks.is_empty() {
        Saying::of(speaking.after_title(" is ready for you to merge")).and(approved)
    } else {
        let lead = speaking.after_title(" can be merged, but ").then(checks(red_checks)).text(" failed");
        Saying::of(lead).and(approved).and("Merge it if that is fine")
    };
    match author_is {
        None => saying,
        Some(_) => {
            let cause = absence(author_is).map(|cause| format!(", who {cause}")).unwrap_or_default();
            saying.and(format!("It is by {}{cause}", speaking.author()))
        }
    }
}

fn needs_reviewer(
    speaking: &Speaking,
    vacancies: u32,
    untold: &[Login],
    gone: &[Departure],
    lack: &Lack,
) -> Saying {
    let voice = speaking.voice;
    let mut saying = Saying::of(speaking.before_title("Please find a reviewer for "));
    for Departure { login, how } in gone {
        saying = saying.and(let_go(&voice.name(login), *how));
    }
    if !untold.is_empty() {
        saying = saying.and(format!("{} could not be told about it", voice.names(untold)));
    }
    if vacancies > 0 {
        let needed = counted(vacancies, "more reviewer");
        saying = saying.and(match lack {
            Lack::NobodyFree => format!("It needs {needed}, and nobody is free to ask"),
            Lack::NoneOf { of } => {
                format!("It needs an approval by {of}, and nobody else there can be asked")
            }
            Lack::NobodyAnswers => format!("It needs {needed}, and Standcall picks no more"),
            Lack::RequestsRemoved => {
                format!("It needs {needed}, and since two requests were removed Standcall picks no more")
            }
        });
    }
    saying.and("Request a review on GitHub")
}

/// Why a review is no longer with somebody.
pub fn let_go(name: &str, how: End) -> String {
    match how {
        End::Passed => format!("{name} handed it off"),
        End::Reassigned => format!("It was moved from {name}"),
        End::Away => format!("{name} is away"),
        End::Left => format!("{name} is no longer in the roster"),
        End::LostAccess => format!("{name} no longer has write access"),
        End::Unreached => format!("{name} could not be reached"),
        _ => format!("{name}'s review is overdue"),
    }
}

/// Why a step is no longer the author's. Standcall cannot see all that they did, so time alone is no cause.
fn absence(silence: Option<Silence>) -> Option<&'static str> {
    Some(match silence {
        None => "has no account any more",
        Some(Silence::Away) => "is away",
        Some(Silence::Inactive | Silence::LeftRoster) => "is no longer in the roster",
        Some(Silence::NoWriteAccess) => "has no write access",
        Some(Silence::UnmappedBot) => "is a bot",
        Some(Silence::Passed | Silence::Muted | Silence::Reassigned) => "has handed it off",
        Some(Silence::Unreached) => "could not be reached",
        Some(_) => return None,
    })
}
