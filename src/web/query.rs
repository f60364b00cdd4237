//! What an address asks for: a pull request, a filter, or one page of a list.

use actix_web::HttpRequest;
use actix_web::http::StatusCode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::problem::Problem;
use crate::api::Window;
use crate::domain::base::subject::PullRef;

const USUAL: u32 = 100;
const MOST: u32 = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// From 1 to 1000. The default is 100.
    limit: Option<u32>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// An empty value counts as none, since that is how a form sends a field that was left alone.
fn pairs(request: &HttpRequest) -> impl Iterator<Item = (String, String)> {
    let pairs = url::form_urlencoded::parse(request.query_string().as_bytes());
    pairs.into_owned().filter(|(_, value)| !value.trim().is_empty())
}

fn read<T: DeserializeOwned>(pairs: impl IntoIterator<Item = (String, String)>) -> Result<T, Problem> {
    let text = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    serde_urlencoded::from_str(&text)
        .map_err(|why| Problem::unreadable(StatusCode::BAD_REQUEST, format!("The query is wrong: {why}.")))
}

pub fn whole<T: DeserializeOwned>(request: &HttpRequest) -> Result<T, Problem> {
    read(pairs(request))
}

pub fn list<F: DeserializeOwned>(request: &HttpRequest) -> Result<(F, Window), Problem> {
    let (paging, filter): (Vec<_>, Vec<_>) =
        pairs(request).partition(|(key, _)| key == "limit" || key == "cursor");
    let Paging { limit, cursor } = read(paging)?;
    let limit = limit.unwrap_or(USUAL);
    if !(1..=MOST).contains(&limit) {
        return Err(Problem::unreadable(
            StatusCode::BAD_REQUEST,
            format!("The limit must be from 1 to {MOST}."),
        ));
    }
    Ok((read(filter)?, Window { limit, cursor }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PullPath {
    owner: String,
    repo: String,
    number: u32,
}

impl From<&PullPath> for PullRef {
    fn from(PullPath { owner, repo, number }: &PullPath) -> Self {
        Self { repo: format!("{owner}/{repo}").into(), number: *number }
    }
}

/// A form or a query as it was filled in, to be shown again. A field may come more than once.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Typed(Vec<(String, String)>);

impl Typed {
    pub fn asked(request: &HttpRequest) -> Self {
        Self(pairs(request).collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.pairs().filter(move |(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> &str {
        self.pairs().find(|(key, _)| *key == name).map_or("", |(_, value)| value)
    }

    pub fn has(&self, name: &str, value: &(impl ToString + ?Sized)) -> bool {
        self.all(name).any(|given| given == value.to_string())
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        self.0.push((name.to_owned(), value.to_string()));
    }
}
