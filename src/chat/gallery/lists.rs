//! What mentions nobody: cards, lists, alerts and answers.

use std::collections::HashMap;

use super::reasons::requested;
use super::{ADDRESS, Exhibit, TITLE, at, voice};
use crate::domain::asks::alert::{Alert, Ending};
use crate::domain::asks::command::help::{self, Asker};
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::summary::{Part, Summary};
use crate::domain::base::ids::RepoId;
use crate::domain::base::message::Message;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::lists::{self, Digest};
use crate::domain::messaging::settings;
use crate::domain::messaging::standup::Standup;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Person;
use crate::domain::people::samples;
use crate::domain::review::card::Showing;
use crate::domain::review::plan::tests::scene::{ADA, Event, Scene};
use crate::domain::review::progress::Progress;

pub fn all(map: &Map) -> Vec<Exhibit> {
    [of_one_pull, digests, alerts, answers].into_iter().flat_map(|exhibits| exhibits(map)).collect()
}

fn of_one_pull(map: &Map) -> Vec<Exhibit> {
    let mut scene = Scene::among(&[]);
    (scene.pull.title, scene.pull.url) = (Untrusted::new(TITLE), ADDRESS.to_owned());
    scene.apply(&Event::Request(ADA));
    let (verdict, voice) = (scene.plan(scene.now).verdict, voice(map, scene.now));
    let card = Showing::new(PullKey { repo: RepoId(1), number: 7 }, verdict.clone(), &[]);
    let progress = Progress { verdict, ledger: vec![requested()], since: scene.now };
    vec![
        Exhibit::quiet("A card in a team's room", card.message(&[&"Payments".into()], &voice, true)),
        Exhibit::quiet("The answer to `status`", Message::about(progress.entry(&voice, &[]))),
    ]
}

fn with_ada() -> Summary {
    Summary { holders: vec!["ada".into()], ..Summary::of(&requested().ask) }
}

fn stuck() -> Summary {
    Summary { flags: vec![FindingKind::Overdue], ..with_ada() }
}

fn digests(map: &Map) -> Vec<Exhibit> {
    let voice = voice(map, at(7, 8));
    let own = Digest::new(Some("Ada".into()), vec![Summary::of(&requested().ask)]);
    let of_a_room = Digest::new(None, vec![stuck()]);
    let standup =
        Standup::new("Payments".into(), vec![(Part::OnTheTeam, with_ada()), (Part::Merged, with_ada())]);
    vec![
        Exhibit::quiet("A person's digest", own.message(|_| false, &voice)),
        Exhibit::quiet("A room's digest", of_a_room.message(|_| false, &voice)),
        Exhibit::quiet("The same where outsiders may read", of_a_room.message(|_| true, &voice)),
        Exhibit::quiet("A team's stand-up", standup.message(|_| false, &voice)),
    ]
}

fn alerts(map: &Map) -> Vec<Exhibit> {
    let voice = voice(map, at(7, 8));
    let exhibit = |caption, alerts: &[Alert], ending: Option<Ending>| {
        let endings = HashMap::from_iter(ending.map(|ending| (0, ending)));
        Exhibit::quiet(caption, lists::alerts(alerts, &endings, |_| false, &voice))
    };
    let flagged = [Alert::Flagged { summary: stuck(), at: at(7, 8) }];
    let faults = [
        Alert::not_told(&requested().ask, Outcome::Refused, Cause::UnknownRecipient),
        Alert::Provider { provider: Provider::Slack, cause: Cause::Unauthorized },
        Alert::Bounced { stand: "Ada's Stand".into() },
    ];
    vec![
        exhibit("A pull request is stuck", &flagged, None),
        exhibit("The same after its merge", &flagged, Some(Ending::Merged)),
        exhibit("For the operator", &faults, None),
        exhibit("The same when one is mended", &faults, Some(Ending::Over)),
    ]
}

fn answers(map: &Map) -> Vec<Exhibit> {
    let review = requested();
    let holds = vec![&review.ask];
    let asker = Asker { is_person: true, is_operator: false, has_a_stand: false, can_sign_in: true, holds };
    let settings = settings::message(map, samples::entity(map, "Bo"), &Person::default());
    vec![
        Exhibit::quiet("The answer to `help`", help::message(&asker)),
        Exhibit::quiet("The answer to `settings`", settings),
    ]
}
