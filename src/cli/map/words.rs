//! The map's answers, for a terminal.

use crate::api::map::{Answer, Card, Caveats, Done, Index, News, Review, TeamView};
use crate::cli::print::inert;
use crate::domain::people::fact::Fact;

pub fn answer(answer: &Answer) -> Vec<String> {
    let cards = answer.matches.iter().flat_map(card).chain(answer.teams.iter().flat_map(team)).collect();
    close(or_else(cards, "Nothing is known of that."), &answer.caveats)
}

fn card(card: &Card) -> Vec<String> {
    let mut lines = vec![format!("{} ({})", card.name.as_deref().unwrap_or("No name"), card.kind)];
    lines.extend(card.ids.iter().filter(|id| id.name().is_none()).map(|id| format!("  {id}")));
    lines.extend(
        card.facts
            .iter()
            .filter(|fact| !fact.is_plain_link())
            .map(|fact| format!("  {}  [{}]", fact.words(), fact.provenance())),
    );
    lines.extend(card.conflicts.iter().map(|predicate| format!("  Its sources disagree on {predicate}.")));
    lines.extend(card.members.iter().map(|member| {
        let about = member.name.iter().cloned().chain(member.role.as_ref().map(|role| role.line(60)));
        format!("  {:<8}{}  {}", member.kind, member.id, about.collect::<Vec<_>>().join(", "))
    }));
    lines
}

fn team(team: &TeamView) -> Vec<String> {
    let members: Vec<_> = team.members.iter().map(|member| member.as_str()).collect();
    let facts = [
        ("github", team.github.clone()),
        ("members", Some(members.join(", "))),
        ("lead", team.lead.as_ref().map(ToString::to_string)),
        ("on call", team.on_call.as_ref().map(ToString::to_string)),
        ("room", team.room.as_ref().map(ToString::to_string)),
        ("owns", Some(team.owns.join(", "))),
    ];
    let mut lines = vec![format!("{} (team)", team.name)];
    for (what, value) in facts {
        lines.extend(value.filter(|value| !value.is_empty()).map(|value| format!("  {what} {value}")));
    }
    lines
}

pub fn index(index: &Index) -> Vec<String> {
    let lines = index.sections().into_iter().flat_map(|(title, lines)| section(title, lines.iter().cloned()));
    close(or_else(lines.collect(), "Nothing has happened lately."), &index.caveats)
}

pub fn news(news: &News) -> Vec<String> {
    let more = (news.more_updates > 0).then(|| format!("and {} more", news.more_updates));
    let lines = [
        section("Updates", news.updates.iter().map(fact).chain(more)),
        review(&news.review),
        section("Stale", news.stale.iter().map(fact)),
    ];
    close(or_else(lines.concat(), "Nothing has changed."), &news.caveats)
}

pub fn review(review: &Review) -> Vec<String> {
    [
        section(
            "Unknown",
            review.unknowns.iter().map(|fact| format!("{}  [{}]", fact.subject, fact.provenance())),
        ),
        section("Candidate links", review.candidates.iter().map(fact)),
        section("Contradictions", review.conflicts.iter().flatten().map(fact)),
    ]
    .concat()
}

pub fn done(done: &Done) -> Vec<String> {
    done.notes.iter().map(inert).collect()
}

pub fn or_else(lines: Vec<String>, nothing: &str) -> Vec<String> {
    if lines.is_empty() { vec![nothing.to_owned()] } else { lines.into_iter().map(inert).collect() }
}

fn fact(fact: &Fact) -> String {
    format!("{} {}  [{}]", fact.subject, fact.words(), fact.provenance())
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let lines: Vec<_> = lines.map(|line| format!("  {line}")).collect();
    (!lines.is_empty()).then(|| title.to_owned()).into_iter().chain(lines).collect()
}

fn close(mut lines: Vec<String>, caveats: &Caveats) -> Vec<String> {
    lines.push(String::new());
    lines.extend(caveats.words());
    lines
}
