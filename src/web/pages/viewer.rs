//! Whoever is looking at a page, and the frame that they see around it.

use std::fmt::Display;

use actix_web::dev::Payload;
use actix_web::http::{Method, StatusCode};
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use askama::Template;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

use super::sign_in::SESSION;
use super::{Page, Stop, flash};
use crate::api::Problem;
use crate::domain::people::principal::Principal;
use crate::ops::{Features, Usage};
use crate::people::Accepted;
use crate::shared::{random_text, same_secret};
use crate::web::html;
use crate::web::query::Typed;

/// Asking for one sends anybody else to the sign-in page.
pub struct Viewer {
    pub features: Data<Features>,
    pub actor: Principal,
    pub cookie: String,
    pub request: HttpRequest,
}

pub struct Frame {
    pub name: String,
    pub operator: bool,
    /// Their GitHub account is known.
    pub has_account: bool,
    /// They signed in with GitHub, and linking is not switched off.
    pub links: bool,
    /// The session's, and after a dot something that only this showing has.
    pub token: String,
    pub path: String,
    /// Its whole address, to come back to.
    pub here: String,
    pub now: Timestamp,
    /// A tone, and what to say.
    pub flash: Option<(&'static str, String)>,
    /// What was typed into a form that has just been refused.
    kept: Typed,
    pub problems: Vec<Problem>,
    pub paused: bool,
    pub dry_run: bool,
    usage: Usage,
}

impl FromRequest for Viewer {
    type Error = Stop;
    type Future = LocalBoxFuture<'static, Result<Self, Stop>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move {
            let features = request.app_data::<Data<Features>>().expect("the app has the service").clone();
            let cookie = request.cookie(SESSION).map(|cookie| cookie.value().to_owned()).unwrap_or_default();
            let here = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
            let sign_in = || Stop::SignIn(here.map_or("/".to_owned(), ToString::to_string));
            let actor = features.people.signed_in(&cookie).await?.ok_or_else(sign_in)?;
            Ok(Self { features, actor, cookie, request })
        })
    }
}

impl Viewer {
    pub fn as_operator(&self) -> Result<&Features, Stop> {
        let refusal = || {
            Stop::new(
                StatusCode::FORBIDDEN,
                "This page is for operators. The board and your own queue are open to you.",
            )
        };
        self.actor.is_operator().then_some(self.features.get_ref()).ok_or_else(refusal)
    }

    /// Every form that changes something passes this.
    pub fn check_form(&self, token: &str) -> Result<(), Stop> {
        let (token, _showing) = token.split_once('.').unwrap_or((token, ""));
        if same_secret(token, &self.features.people.form_token(&self.cookie))
            && html::is_own_form(&self.request)
        {
            return Ok(());
        }
        Err(Stop::new(
            StatusCode::FORBIDDEN,
            "That form is from another site or an earlier sign-in, so nothing was done.",
        ))
    }

    pub async fn show<T: Template>(&self, page: impl FnOnce(Frame) -> T) -> Page {
        let features = &self.features;
        let frame = Frame {
            name: self.actor.label().to_string(),
            operator: self.actor.is_operator(),
            has_account: self.actor.account().is_some()
                || self.actor.entity().is_some_and(|own| own.github.is_some()),
            links: self.actor.account().is_some() && features.people.lets_people_link(),
            token: format!("{}.{}", features.people.form_token(&self.cookie), random_text(12)),
            path: self.request.path().to_owned(),
            here: self.request.uri().path_and_query().map(ToString::to_string).unwrap_or_default(),
            now: features.storage.now(),
            flash: flash::outcome(&self.request),
            kept: flash::kept(&self.request).unwrap_or_default(),
            problems: if self.actor.is_operator() { features.ops.problems().await? } else { Vec::new() },
            paused: features.ops.is_paused().await?,
            dry_run: features.policies.base().dry_run,
            usage: features.ops.usage().await,
        };
        let mut response = html::render(StatusCode::OK, &page(frame));
        flash::clear(&self.request, &mut response);
        Ok(response)
    }

    /// Goes to a page of ours, which says what came of a form.
    pub fn report(&self, to: &str, outcome: Result<String, impl Display>) -> HttpResponse {
        self.report_keeping(to, outcome, "", &[])
    }

    /// If it is a refusal, that page shows these fields again in the form that it calls `form`.
    pub fn report_keeping(
        &self,
        to: &str,
        outcome: Result<String, impl Display>,
        form: &str,
        fields: &[(&str, &str)],
    ) -> HttpResponse {
        match outcome {
            Ok(words) => flash::accept(&self.request, Accepted { next: to.to_owned(), words }),
            Err(why) => {
                let mut kept = Typed::default();
                for (field, text) in fields {
                    kept.add(&format!("{form} {field}"), text);
                }
                flash::refuse(&self.request, to, &why.to_string(), &kept)
            }
        }
    }
}

impl Frame {
    pub fn kept(&self, form: &(impl Display + ?Sized), field: &str) -> &str {
        self.kept.get(&format!("{form} {field}"))
    }

    /// The pages that this viewer may open: address, name, and whether it is the present one.
    pub fn tabs(&self) -> Vec<(&'static str, &'static str, bool)> {
        let all = [
            ("/", "Board"),
            ("/queue", "My queue"),
            ("/mine", "My pull requests"),
            ("/requests", "Requests"),
            ("/audit", "Audit"),
            ("/insights", "Insights"),
            ("/people", "People"),
            ("/map", "Map"),
            ("/status", "Status"),
            ("/settings", "Settings"),
            ("/link", "Link"),
        ];
        let open = all.into_iter().filter(|(path, _)| match *path {
            "/" | "/queue" => true,
            "/mine" => self.has_account,
            "/link" => self.links,
            "/requests" => self.operator && (self.usage.has_requests || self.path.starts_with(path)),
            "/map" => self.operator && (self.usage.uses_the_map || self.path.starts_with(path)),
            _ => self.operator,
        });
        open.map(|(path, name)| (path, name, path == self.path)).collect()
    }
}
