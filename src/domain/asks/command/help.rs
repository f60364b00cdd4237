//! The answer to `help`: the commands that are of use to whoever asks.

use crate::domain::asks::ask::Ask;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::base::message::{Entry, Line, Message};

/// What decides which commands somebody is shown.
pub struct Asker<'a> {
    pub is_person: bool,
    pub is_operator: bool,
    pub has_a_stand: bool,
    /// The pages have a public address.
    pub can_sign_in: bool,
    pub holds: Vec<&'a Ask>,
}

pub fn message(asker: &Asker) -> Message {
    let Asker { is_person, is_operator, has_a_stand, can_sign_in, .. } = *asker;
    let holds = |fits: fn(&Ask) -> bool| asker.holds.iter().any(|ask| fits(ask));
    let answers = [
        (
            is_person,
            "`later` gives you one more day. `remind me at 3pm` or `remind me friday` pings you then",
        ),
        (is_person, "`hand off` or `hand off to NAME` gives it to somebody else. `undo` takes that back"),
        (!is_person, "`keep` starts your time again, and `snooze 1d` adds a day"),
        (!is_person, "`pass`, `pass to NAME` or `pass to owner: NOTE` gives it to somebody else"),
        (true, "`not mine` says that it is the other side's turn"),
        (holds(Ask::can_be_found_fine), "`fine` says that your approval still holds"),
        (
            holds(|ask| ask.turn.kind == TurnKind::Decide),
            "`take` says that you will finish it for its author",
        ),
        (holds(|ask| ask.turn.kind == TurnKind::Request), "`done` says that a request has been carried out"),
        (
            is_person && holds(|ask| matches!(ask.item.why, Why::Asked { customer: Some(_), .. })),
            "`commit request#12 LINK` records a promise to the customer",
        ),
        (true, "`park acme/api#7 until friday` lets it wait. `mute acme/api#7` ends its pings to you"),
    ];
    let lists = [
        (true, "`queue` shows what is waiting for you, and `stuck` what is waiting on nobody"),
        (true, "`mine` shows who has each of your pull requests, and `status acme/api#7` who has that one"),
        (is_person, "`add NAME to acme/api#7` adds a reviewer to a pull request of yours"),
        (
            is_person && !is_operator,
            "`reassign acme/api#7 to NAME` moves the review of a pull request of yours",
        ),
        (is_operator, "`reassign acme/api#7 to NAME` moves any review or step"),
    ];
    let own = [
        (true, "`away today` or `away until friday` has others asked meanwhile, and `back` ends that"),
        (is_person, "`settings` has your time zone, your hours, your digest and where you are told"),
        (is_person && can_sign_in, "`sign in` sends you a link to the pages"),
        (has_a_stand, "`accept NAME` and `refuse NAME` say which agents your Stand hears from"),
        (has_a_stand, "`personality terse` sets the tone that your Stand takes"),
    ];

    let mut entries = Vec::new();
    for (heading, lines) in
        [("In reply to a message of mine", &answers[..]), ("Pull requests", &lists), ("You", &own)]
    {
        for (place, (_, words)) in lines.iter().filter(|(applies, _)| *applies).enumerate() {
            let heading = (place == 0).then(|| heading.to_owned());
            entries.push(Entry { heading, ..Entry::new(Line::default().prose(words), []) });
        }
    }
    Message { entries, ..Message::saying(Line::of("Here is what you can say to me")) }
}
