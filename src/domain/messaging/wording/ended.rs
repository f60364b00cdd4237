//! What a notice's entry becomes once its turn is over. It keeps its link.

use super::saying::Speaking;
use crate::domain::asks::end::{End, Ended, Given};
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::message::{Line, Mark};

pub fn line(speaking: &Speaking, kind: TurnKind, ended: Ended, bare: bool) -> (Mark, Line) {
    let mark = if ended.how.is_letting_go() { Mark::MovedOn } else { Mark::Done };
    let (before, after) = match ended.how {
        // How it ended would tell something of a pull request that may not be named.
        _ if bare => ("You are no longer needed on ", ""),
        End::Answered => answered(kind, ended.review),
        End::Passed => ("You handed off ", ""),
        End::HandedBack => ("You handed back ", ""),
        End::Reassigned => ("", " was given to somebody else"),
        End::Lapsed => ("", " has moved on, since its time ran out"),
        End::Unreached => ("", " has moved on, since you could not be reached"),
        End::Away => ("", " has moved on while you are away"),
        End::Left => ("", " has moved on, since you are no longer in the roster"),
        End::LostAccess => ("", " has moved on, since you no longer have write access"),
        End::Unrequested => ("Your review is no longer requested on ", ""),
        End::Fine => ("Your approval stands on ", ""),
        End::Changed => (
            "",
            " has changed since its approval. GitHub still counts that, and the approver is asked to look",
        ),
        End::TakenBack => ("", " stays with whoever had it, who took it back"),
        End::NotNeeded => ("", " no longer needs you"),
        End::Draft => ("", " is a draft again"),
        End::Merged => ("", " is merged"),
        End::Closed => ("", " is closed"),
        End::Untracked => ("Standcall no longer follows ", ""),
    };
    (mark, speaking.before_title(before).text(after))
}

/// What stands before the title, and after it. Somebody else may have done an author's step for them.
fn answered(kind: TurnKind, review: Option<Given>) -> (&'static str, &'static str) {
    match (kind, review) {
        (TurnKind::Review, Some(Given::Approval)) => ("You approved ", ""),
        (TurnKind::Review, Some(Given::ChangeRequest)) => ("You asked for changes to ", ""),
        (TurnKind::Review, None) => ("You reviewed ", ""),
        (TurnKind::Answer, _) => ("", " has its answer"),
        (TurnKind::Fix, _) => ("", " no longer needs a fix"),
        (TurnKind::MarkReady, _) => ("", " is ready for review"),
        (TurnKind::Merge, _) => ("", " is merged"),
        (TurnKind::Decide, _) => ("You took over ", ""),
        (TurnKind::Request, _) => ("", " is closed"),
        _ => ("", " no longer needs you"),
    }
}
