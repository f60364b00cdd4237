//! The plain comments that the App writes itself.

use serde_json::{Value, json};

use super::APP_ID;
use super::pr::Pr;
use super::state::{Comment, State, Text};
use crate::support::http::Reply;

const APP_LOGIN: &str = "standcall[bot]";

pub fn json(state: &State, comment: &Comment) -> Value {
    let app = (state.users[&comment.by].login == APP_LOGIN).then(|| json!({ "id": APP_ID }));
    json!({ "id": comment.id, "body": comment.text.body, "performed_via_github_app": app })
}

/// `path` is what follows `issues`. Like any comment, a new one counts as an update of its pull request.
pub fn write(state: &mut State, repo: usize, method: &str, path: &[&str], body: &Value) -> Option<Reply> {
    let (app, now) = (state.user(APP_LOGIN).id, state.now());
    if let ("POST", [number, "comments"]) = (method, path) {
        let (number, id) = (number.parse().ok()?, state.next_id());
        state.repos[repo].pull(number)?;
        let pull = state.repos[repo].pull_mut(number);
        pull.comments.push(Comment { id, by: app, at: now, text: body["body"].as_str()?.into() });
        pull.updated_at = now;
        return Some(Reply::json(201, json!({ "id": id })));
    }
    let ["comments", id] = path else { return None };
    let id: i64 = id.parse().ok()?;
    let has_it = |number: &u32| {
        state.repos[repo].pull(*number).is_some_and(|pull| pull.comments.iter().any(|one| one.id == id))
    };
    let number = (1..).take_while(|number| state.repos[repo].pull(*number).is_some()).find(has_it)?;
    let comments = &mut state.repos[repo].pull_mut(number).comments;
    let place = comments.iter().position(|comment| comment.id == id)?;
    match method {
        "PATCH" => comments[place].text = Text { edited_at: Some(now), ..body["body"].as_str()?.into() },
        "DELETE" => drop(comments.remove(place)),
        _ => return None,
    }
    Some(if method == "PATCH" { Reply::json(200, json!({ "id": id })) } else { Reply::text(204, "") })
}

impl Pr {
    /// Each with its id.
    pub fn comments_of_the_app(&self) -> Vec<(i64, String)> {
        let app = self.github.state().user(APP_LOGIN).id;
        self.with(|pull| {
            let own = pull.comments.iter().filter(|comment| comment.by == app);
            own.map(|comment| (comment.id, comment.text.body.clone())).collect()
        })
    }

    pub async fn delete_comment_of_the_app(&self) {
        self.delete_comment_of(APP_LOGIN).await;
    }
}
