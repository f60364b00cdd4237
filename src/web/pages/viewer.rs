//! Whoever is looking at a page, and the frame that they see around it.

use std::fmt::Display;

use actix_web::cookie::Cookie;
use actix_web::dev::Payload;
use actix_web::http::{Method, StatusCode};
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use askama::Template;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

use super::sign_in::SESSION;
use super::{Page, Stop};
use crate::api::Problem;
use crate::domain::people::principal::Principal;
use crate::ops::Features;
use crate::shared::same_secret;
use crate::web::html;

/// Carries the result of a form to the page that follows it.
const FLASH: &str = "standcall_flash";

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
    /// They signed in with GitHub.
    pub has_account: bool,
    /// They signed in with GitHub, and linking is not switched off.
    pub links: bool,
    pub token: String,
    pub path: String,
    pub now: Timestamp,
    /// A tone, and what to say.
    pub flash: Option<(&'static str, String)>,
    pub problems: Vec<Problem>,
    pub paused: bool,
    pub dry_run: bool,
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
        let (features, flash) = (&self.features, self.request.cookie(FLASH));
        let frame = Frame {
            name: self.actor.label().to_string(),
            operator: self.actor.is_operator(),
            has_account: self.actor.account().is_some(),
            links: self.actor.account().is_some() && features.people.lets_people_link(),
            token: features.people.form_token(&self.cookie),
            path: self.request.path().to_owned(),
            now: features.storage.now(),
            flash: flash.as_ref().and_then(|cookie| match cookie.value().split_once(':')? {
                ("done", words) => Some(("good", words.to_owned())),
                (_, words) => Some(("bad", words.to_owned())),
            }),
            problems: if self.actor.is_operator() { features.ops.problems().await? } else { Vec::new() },
            paused: features.ops.is_paused().await?,
            dry_run: features.policies.base.dry_run,
        };
        let mut response = html::render(StatusCode::OK, &page(frame));
        if flash.is_some() {
            response.add_removal_cookie(&Cookie::build(FLASH, "").path("/").finish()).ok();
        }
        Ok(response)
    }

    /// Goes to a page of ours, which says what came of a form.
    pub fn report(&self, to: &str, outcome: Result<String, impl Display>) -> HttpResponse {
        let words =
            outcome.map_or_else(|declined| format!("declined:{declined}"), |done| format!("done:{done}"));
        let cookie = html::cookie(&self.request, FLASH, words).encoded().to_string();
        html::redirect(html::local(to)).append_header(("set-cookie", cookie)).finish()
    }
}

impl Frame {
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
            ("/link", "Link"),
        ];
        let open = all.into_iter().filter(|(path, _)| match *path {
            "/" | "/queue" => true,
            "/mine" => self.has_account,
            "/link" => self.links,
            _ => self.operator,
        });
        open.map(|(path, name)| (path, name, path == self.path)).collect()
    }
}
