//! The board is for everybody who signs in.

use super::shut_out;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn the_board_lists_and_counts_what_its_viewer_may_read_and_has_a_view_of_their_own() {
    let kim = "github = 'kim-w'";
    let world = World::build().with_github_sign_in().roster(|roster| roster.person("kim", kim)).start().await;
    shut_out(&world, "cy", "acme/vault");
    for (repo, author, title) in [
        ("acme/api", "cy", "Cache the keys"),
        ("acme/api", "kim-w", "Drop the retry"),
        ("acme/vault", "pat", "Rotate the secrets"),
    ] {
        world.github.open(NewPr { repo, author, title, reviewers: &["ada"], ..NewPr::default() }).await;
    }
    world.advance("1m").await;

    let cy = world.sign_in("cy").await;
    let board = cy.get("/").await;
    assert_says(&board, &["2 pull requests", "Cache the keys", "Drop the retry", "My pull requests"]);
    assert_omits(&board, &["vault", "Rotate", "Audit"]);
    assert_says(&world.sign_in("ada").await.get("/").await, &["3 pull requests"]);

    let own = cy.get("/mine").await;
    assert_says(&own, &["1 pull request", "Cache the keys"]);
    assert_omits(&own, &["Drop the retry"]);
    assert_says(&world.sign_in("kim").await.get("/mine").await, &["You have no open pull requests"]);

    let page = cy.get("/pulls/acme/api/2").await;
    assert_says(&page, &["Drop the retry", "ada"]);
    assert_omits(&page, &[ADA_STAND, "Notice for"]);
    world.abandon().await;
}

#[tokio::test]
async fn an_outside_collaborator_is_not_shown_when_people_are_due() {
    let world = World::build()
        .with_github_sign_in()
        .roster(|roster| roster.person("Oz", "github = 'oz'\nrole = 'external_collaborator'"));
    let world = world.start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    for (login, is_shown) in [("cy", true), ("oz", false)] {
        for path in ["/", "/pulls/acme/api/1"] {
            let page = world.sign_in(login).await.get(path).await;
            assert_says(&page, &["Tighten"]);
            assert_eq!(page.contains("due 6 Jan"), is_shown, "{login} at {path}");
        }
    }
    world.abandon().await;
}
