//! What people hear of with no step to take, and what agents request of them.

use super::authors::let_go;
use super::saying::{Saying, Speaking};
use crate::domain::asks::reasons::MergeHold;
use crate::domain::asks::request::{Customer, Event, Provenance};
use crate::domain::asks::why::{Reason, Return, Why};
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;

const NOTHING_TO_DO: &str = "There is nothing for you to do";

pub fn saying(speaking: &Speaking, why: &Why) -> Saying {
    let voice = speaking.voice;
    match why {
        Why::ThreadAnswered => {
            Saying::of(speaking.before_title(format!("{} answered in your thread: ", speaking.author())))
                .and("Your approval stands")
                .and(NOTHING_TO_DO)
        }
        Why::StillHeld { hold } => {
            let hold = match hold {
                MergeHold::Label(label) => Line::of("it is labelled ").named(label),
                MergeHold::Title => Line::of("its title says not to merge it"),
                MergeHold::Stacked => Line::of("the pull request below it is still open"),
            };
            Saying::of(speaking.before_title("Do you still want ").text("?"))
                .with(Line::of("It has been approved and on hold for 30 days, since ").then(hold))
                .and("Close it if not, and you will not be asked again")
        }
        Why::NobodyAtWork { returns } => {
            let back = |Return { login, at }: &Return| {
                format!("{} is back on {} {}", voice.name(login), voice.day(at.date()), at.strftime("%H:%M"))
            };
            let saying = Saying::of(speaking.before_title("Nobody is at work to review "));
            returns.iter().map(back).fold(saying, Saying::and).and("Request somebody else if it cannot wait")
        }
        Why::Escalated { team, undone, with } => {
            let held = match with.as_slice() {
                [] => "Nobody is left to take it".to_owned(),
                holders => format!("It is with {} now", voice.names(holders)),
            };
            Saying::of(speaking.before_title(format!("{team}, which you lead, is stuck on ")))
                .and(format!("It is waiting for {}", undone.awaited()))
                .and(held)
        }
        Why::Reassigned { from, because, to, back_on } => {
            let left = match back_on {
                Some(back_on) => format!("{} is away until {}", voice.name(from), voice.day(*back_on)),
                None => let_go(&voice.name(from), *because),
            };
            let lead = match to.as_slice() {
                [] => speaking.after_title(" has one reviewer fewer"),
                successors => {
                    speaking.after_title(format!(" goes to {} for review", voice.names(successors)))
                }
            };
            Saying::of(lead).and(left).and(NOTHING_TO_DO)
        }
        Why::PingPong { of } => {
            Saying::of(speaking.after_title(" is going back and forth, and may need a person"))
                .and(format!("Further pings to {} are on hold", voice.names(of)))
        }
        Why::Asked { news, customer, .. } => asked(speaking, news.as_ref(), customer.as_ref()),
        Why::NeedsHolder { let_go } => {
            let saying = Saying::of(speaking.before_title("Please find somebody for "));
            match let_go {
                None => saying.and("Nobody has it"),
                Some(Event { by, note, .. }) => {
                    let how = note.as_ref().map(|note| note.line(40)).unwrap_or_default();
                    saying
                        .and(format!("It is no longer with {by} ({how})"))
                        .and("Hand it to somebody else, or close it")
                }
            }
        }
        step => {
            Saying::of(speaking.after_title(format!(" is waiting for you to {}", Reason::from(step).task())))
        }
    }
}

fn asked(speaking: &Speaking, news: Option<&Event>, customer: Option<&Customer>) -> Saying {
    let sender = speaking.item.request.as_ref().map_or("", Provenance::sender);
    let mut saying = Saying::of(speaking.before_title(format!("A request for you from {sender}: ")));
    if let Some(Customer { id, next_action }) = customer {
        saying = saying
            .with(Line::of("For the customer ").outside(&Untrusted::new(id.native())))
            .with(Line::of("Next: ").note(next_action));
    }
    if let Some(Event { by, change, note, .. }) = news {
        let says = Line::of(format!("{by} says {}: ", change.to_string().replace('_', " ")));
        saying = saying.with(says.note(&note.clone().unwrap_or_default()));
    }
    saying
}
