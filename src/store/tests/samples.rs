//! Rows to store, made by the real planner.

use super::{Bench, at};
use crate::domain::asks::cost::Cost;
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{InstallationId, RepoId, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::base::provider::{Place, Provider, RoomId};
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::notice::{Content, Notice, NoticeLine};
use crate::domain::people::map::Map;
use crate::domain::review::plan::{Plan, Situation, plan};
use crate::domain::review::reading::Tracked;
use crate::domain::review::snapshot::{
    Repo, Requested, Review, ReviewKind, ReviewRequest, Rules, Snapshot, Status,
};

pub const API: RepoId = RepoId(5_000_000_001);
pub const WEB: RepoId = RepoId(2);
pub const INSTALLATION: InstallationId = InstallationId(9);
pub const ADA: UserId = UserId(1);
pub const BO: UserId = UserId(2);
const PAT: UserId = UserId(3);

pub fn account(id: UserId) -> Account {
    Account { id, login: ["Ada", "b_o", "pat"][id.0 as usize - 1].into(), bot: false }
}

pub fn repo(id: RepoId) -> Repo {
    let name = if id == API { "Acme/API" } else { "acme/web" };
    Repo { id, name: name.into(), private: true, archived: false }
}

pub fn key(number: u32) -> PullKey {
    PullKey { repo: API, number }
}

/// Pat's pull request, with a review requested of each of `reviewers`.
pub fn pull(number: u32, reviewers: &[UserId]) -> Snapshot {
    let request =
        |id: &UserId| ReviewRequest { of: Requested::Account(account(*id)), at: Some(at(0)), by_hand: false };
    Snapshot {
        repo: repo(API),
        number,
        title: Untrusted::new("It's 100% \"done\"\0; -- \\ 🦀"),
        url: format!("https://github.example/acme/api/pull/{number}"),
        status: Status::Open,
        author: Some(account(PAT)),
        created_at: at(0),
        updated_at: at(0),
        labels: Vec::new(),
        head: format!("{number:040}").into(),
        pushes: Vec::new(),
        labelled: Default::default(),
        drafted: None,
        ready_at: None,
        force_pushed_at: None,
        base: "base".into(),
        base_branch: "main".into(),
        paths: vec!["src/lib.rs".into()],
        cost: Cost::default(),
        rules: Rules::default(),
        decision: None,
        asked: Vec::new(),
        conversation: Default::default(),
        requests: reviewers.iter().map(request).collect(),
        reviews: Vec::new(),
        changes: Default::default(),
        code_owners: Vec::new(),
        author_is_outsider: false,
        assignees: Vec::new(),
        merging: Default::default(),
        stack_base: None,
        file_changes: Default::default(),
        bases: Default::default(),
        since_review: Default::default(),
        lost: false,
        fingerprint: format!("print {number}").into(),
    }
}

pub fn approved(number: u32, by: UserId) -> Snapshot {
    let pull = pull(number, &[]);
    let review = Review {
        id: "review".into(),
        by: account(by),
        can_write: true,
        kind: ReviewKind::Approved,
        at: at(0),
        commit: Some(pull.head.clone()),
    };
    Snapshot { reviews: vec![review], ..pull }
}

pub fn closed(number: u32) -> Snapshot {
    Snapshot { status: Status::Closed, ..pull(number, &[]) }
}

pub fn room() -> RoomId {
    RoomId::new(Provider::Matrix, "!reviews:example.org").unwrap()
}

/// A notice of these asks' first pings, not yet sent.
pub fn notice(id: &str, second: i64, records: &[Record]) -> Notice {
    let line = |record: &Record| {
        let (ping, _) = &record.pings[0];
        NoticeLine {
            ask: record.ask.id.clone(),
            ping: ping.id.clone(),
            kind: ping.kind,
            bare: false,
            horizon: None,
            head: None,
            owed: Vec::new(),
        }
    };
    let content = Content::Asks(records.iter().map(line).collect());
    Notice::new(id.into(), Place::Room(room()), room(), content, at(second))
}

impl Bench {
    /// Plans a pull request from what is stored about it, and stores the plan.
    pub async fn evaluate(&self, second: i64, pull: &Snapshot) -> Plan {
        let memory = self.tracked(pull.key()).await.unwrap().map(|(tracked, ..)| tracked.memory);
        let before = self.ledger(pull.key()).await.unwrap();
        let situation = Situation {
            pull,
            read_at: at(second),
            now: at(second),
            policy: &Policy::default(),
            map: &Map::default(),
            downtime: &[],
            instructions: &[],
            writers: None,
            candidates: &[],
        };
        let plan = plan(&situation, memory.unwrap_or_default(), before.clone());
        let tracked = Tracked {
            snapshot: pull.clone(),
            read_at: at(second),
            read_before_at: None,
            heads: Vec::new(),
            memory: plan.memory.clone(),
            requests: Vec::new(),
            lost: false,
            held_since: None,
            holds: Vec::new(),
        };
        self.write(second, |changes| {
            changes.see_repo(&pull.repo, INSTALLATION);
            changes.save_pull(&tracked, &plan.verdict, plan.verdict.vacancies > 0);
            changes.save_ledger(&before, &plan.ledger);
        })
        .await;
        plan
    }
}
