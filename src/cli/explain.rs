//! `standcall explain`

use clap::Args;
use console::style;

use super::Format;
use super::failure::Failure;
use super::print::{inert, time};
use super::remote::Remote;
use crate::api::{Chain, Explanation, PullView};
use crate::domain::base::subject::PullRef;

#[derive(Args)]
pub struct Options {
    /// acme/api#7, or its address
    pull: PullRef,
    /// Only this name or login
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    #[command(flatten)]
    format: Format,
}

/// A line, and those under it.
struct Branch(String, Vec<Branch>);

fn leaf(text: impl ToString) -> Branch {
    Branch(text.to_string(), Vec::new())
}

pub async fn run(remote: &Remote, Options { pull, person, format }: Options) -> Result<(), Failure> {
    let path = format!("pulls/{}/{}/explain", pull.repo, pull.number);
    let explanation: Explanation = remote.get(&path, &[("person", person.unwrap_or_default())]).await?;
    format.print(&explanation, |all| {
        let mut lines = Vec::new();
        let people = all.chains.iter().map(|chain| participant(all, chain));
        for Branch(heading, below) in [verdict(&all.pull)].into_iter().chain(people) {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.push(style(inert(heading)).bold().to_string());
            draw(&below, "", &mut lines);
        }
        lines
    })
}

fn draw(branches: &[Branch], indent: &str, lines: &mut Vec<String>) {
    for (Branch(text, below), left) in branches.iter().zip((0..branches.len()).rev()) {
        let (fork, stem) = if left == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        lines.push(format!("{}{}", style([indent, fork].concat()).dim(), inert(text)));
        draw(below, &[indent, stem].concat(), lines);
    }
}

fn verdict(PullView { verdict, read_at, read_error, .. }: &PullView) -> Branch {
    let rules = verdict.approvals.rules.iter().map(|count| {
        let of = count.of.as_ref().map(|of| format!(" ({of})")).unwrap_or_default();
        leaf(format!(
            "{}{of}: {}",
            count.rule,
            match (count.missing, count.overruled) {
                (0, true) => "met, says GitHub, though not by Standcall's own count".into(),
                (0, false) => "met".into(),
                (missing, _) => format!("{missing} missing"),
            }
        ))
    });
    let findings =
        verdict.findings.iter().map(|finding| leaf(format!("{}: {}", finding.kind.words(), finding.detail)));
    let mut below = vec![
        Branch(verdict.headline.clone(), findings.collect()),
        Branch(verdict.approvals.words(), rules.collect()),
    ];
    below.push(leaf(verdict.cost.facts().join(" · ")));
    let failed = read_error.iter().map(|error| leaf(format!("a later read failed: {error}")));
    below
        .push(Branch(format!("head {}, read at {}", verdict.head.short(), time(*read_at)), failed.collect()));
    Branch(format!("{}#{} \"{}\"", verdict.repo, verdict.number, verdict.title.line(100)), below)
}

fn participant(all: &Explanation, chain: &Chain) -> Branch {
    let login = &chain.participant.account.login;
    let mut below = Vec::new();
    for ask in all.asks.iter().filter(|ask| ask.holder == *login && ask.end.is_none()) {
        let horizon = ask.horizon.map(|at| format!(", due {}", time(at))).unwrap_or_default();
        let responses = ask
            .responses
            .iter()
            .map(|response| leaf(format!("{} by {} at {}", response.act, response.by, time(response.at))));
        let state = ask.state.to_string().replace('_', " ");
        below
            .push(Branch(format!("turn:    {} ({state}{horizon})", ask.reason.words()), responses.collect()));
    }
    let let_go = all
        .asks
        .iter()
        .filter(|ask| ask.holder == *login)
        .filter_map(|ask| Some((ask, ask.end.filter(|end| end.is_letting_go())?, ask.ended_at?)));
    below.extend(
        let_go.map(|(ask, end, at)| leaf(format!("earlier: {} ({end}, {})", ask.reason.words(), time(at)))),
    );
    let holdings = all.pull.verdict.holders.iter().filter(|holder| holder.login == *login);
    below.extend(holdings.filter_map(|holder| holder.paused).map(|why| leaf(format!("paused:  {why}"))));
    below.extend(chain.waits_for.iter().map(|what| leaf(format!("waits:   for {what}"))));
    below.extend(chain.participant.silence.map(|silence| leaf(format!("no ping: {silence}"))));
    below.extend(chain.name.iter().map(|name| leaf(format!("person:  {name}"))));
    below.extend(
        chain.stand.iter().map(|stand| leaf(format!("Stand:   {stand}, {}", chain.allowlist_words()))),
    );
    below.extend(chain.mentions.iter().map(|mention| leaf(format!("route:   {}", mention.words()))));
    let holds = all.pull.verdict.holders.iter().any(|holder| holder.login == *login);
    below.extend(chain.refusal.map(|cause| {
        Branch(
            format!("route:   none, {}", cause.problem()),
            holds.then(|| leaf(format!("Fix: {}", cause.fix()))).into_iter().collect(),
        )
    }));
    below.extend(chain.receipt.iter().map(|entry| {
        let reason = entry.reason.map(|cause| format!(" ({cause})")).unwrap_or_default();
        let message = entry.message_id.as_ref().map(|id| format!(", message {id}")).unwrap_or_default();
        leaf(format!("receipt: {}{reason} at {}{message}", entry.outcome, time(entry.at)))
    }));
    Branch(format!("{login}: {}", chain.participant.review_state), below)
}
