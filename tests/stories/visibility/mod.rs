//! Who may see a repository, and what must happen once however often it is asked for.

mod board;
mod links;
mod once;
mod readers;

use crate::support::world::*;

/// What `/standcall …` answers on Slack.
async fn slash(world: &World, user: &str, command: &str) -> String {
    let asked = world.slack.slash(TEAM, user, command);
    world.until(async || world.slack.answer(asked).is_some()).await;
    as_seen(&world.slack.answer(asked).unwrap())
}

/// Signs in, and says the code on Slack. Gives the answer.
async fn link(world: &World, login: &str, user: &str) -> String {
    world.slack.state().user(user);
    let page = world.sign_in(login).await.post("/link", &[("stand", "false")]).await;
    let code = &page.split("<pre>link ").nth(1).unwrap()[..12];
    slash(world, user, &format!("link {code}")).await
}

fn shut_out(world: &World, login: &'static str, repo: &str) {
    world.github.configure(repo, |settings| settings.closed_to.push(login));
}

/// The App is sent no webhook for it.
fn leave_the_organisation(world: &World, login: &'static str) {
    world.github.set_write_access(login, false);
    shut_out(world, login, "acme/api");
}
