//! A few days at Acme, with every finding in them. The demo plays it, and the pages are tested on it.

use super::*;
use crate::support::github::pr::NewPr;

/// `told` is called after each scene with what happened in it. It needs the default policy.
pub async fn play_week(world: &World, mut told: impl FnMut(&str)) {
    world.github.require_approvals(2);
    let open = async |repo, author, title, reviewers| {
        let paths = &["src/auth/token.rs", "src/auth/session.rs", "tests/auth.rs"];
        world.github.open(NewPr { repo, author, title, reviewers, paths, ..NewPr::default() }).await
    };

    let expiry = open("acme/api", "pat", "Tighten token expiry", &["ada", "bo"]).await;
    let cache = open("acme/api", "pat", "Cache the signing keys", &["ada", "eve"]).await;
    world.advance("10m").await;
    told("Pat opens two pull requests. Ada is asked for both, so her Stand gets one message.");

    expiry.approve("ada").await;
    world.advance("2h").await;
    expiry.rebase().await;
    world.advance("1h").await;
    told(
        "Ada approves the first, which leaves it short of approvals. Pat rebases it, and that wakes nobody.",
    );

    expiry.push().await;
    cache.approve("eve").await;
    world.advance("3h").await;
    told("Pat changes the code, so Ada's approval is stale. She is asked once more, with the difference.");

    let logo = open("acme/web", "di", "Use the new logo on the sign-in page", &["zed"]).await;
    world.advance("20h").await;
    told("Di asks Zed, who is not in the map. Standcall refuses to guess, and tells Di and the operator.");

    let retries = open("acme/web", "ada", "Retry uploads on a flaky network", &[]).await;
    world.advance("30m").await;
    told("Ada opens one and asks nobody. Standcall picks a reviewer, and says why.");

    for holder in world.verdict(&retries).await["holders"].as_array().unwrap() {
        retries.block(holder["login"].as_str().unwrap()).await;
    }
    world.advance("2h").await;
    told("The reviewer asks for changes, so it is Ada's turn, as the author.");

    world.edit_roster(|roster| roster.set(EVE, "away_until = 2027-01-18")).await;
    world
        .github
        .open(NewPr {
            repo: "acme/docs",
            author: "bo",
            title: "Explain how keys are rotated",
            reviewers: &["eve"],
            ..NewPr::default()
        })
        .await;
    logo.retitle("Use the new logo on every page").await;
    world.advance("3h").await;
    told(
        "In acme/docs, where nobody is picked, Bo asks Eve, who is away. It is flagged as queued on nobody.",
    );
}

impl World {
    /// Set up for [`play_week`].
    pub fn for_week() -> Builder {
        Self::build().config("[[repos]]\nmatch = 'acme/docs'\nsolicit = 'off'")
    }
}
