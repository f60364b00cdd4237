//! The last form that each session sent, and what came of it. Of the form itself only a digest is kept.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::time::Later;

/// The same form within this time has only come twice.
const REPEAT_WITHIN: Duration = Duration::from_mins(1);

pub struct SentForm {
    pub session: String,
    pub digest: String,
}

/// Where a form that was acted on leads, and what is said there.
#[derive(Clone, Serialize, Deserialize)]
pub struct Accepted {
    pub next: String,
    pub words: String,
}

pub enum FormClaim {
    First,
    UnderWay,
    Done(Accepted),
}

impl Store {
    pub async fn claim_form(&self, form: &SentForm, now: Timestamp) -> Result<FormClaim, Error> {
        let (session, digest) = (form.session.as_str(), form.digest.as_str());
        loop {
            let claim = "UPDATE sessions SET form = $2, form_at = $3, form_answer = NULL
                WHERE key = $1 AND (form <> $2 OR form_at < $4) RETURNING key";
            let claimed: Vec<(String,)> =
                self.db.returning(sql!(claim, session, digest, now, now.earlier(REPEAT_WITHIN))).await?;
            if !claimed.is_empty() {
                return Ok(FormClaim::First);
            }
            let last = sql!("SELECT form, form_answer FROM sessions WHERE key = $1", session);
            match self.db.first::<(String, Option<Json<Accepted>>)>(last).await? {
                // Its page will ask them to sign in.
                None => return Ok(FormClaim::First),
                Some((last, _)) if last != digest => {}
                Some((_, None)) => return Ok(FormClaim::UnderWay),
                Some((_, Some(Json(accepted)))) => return Ok(FormClaim::Done(accepted)),
            }
        }
    }
}

impl Changes {
    /// One that was not accepted has done nothing, so it may be tried again.
    pub fn finish_form(&mut self, form: &SentForm, accepted: Option<&Accepted>) {
        let (session, digest) = (form.session.as_str(), form.digest.as_str());
        self.run(match accepted {
            Some(accepted) => sql!(
                "UPDATE sessions SET form_answer = $3 WHERE key = $1 AND form = $2",
                session,
                digest,
                json(accepted)
            ),
            None => sql!("UPDATE sessions SET form = '' WHERE key = $1 AND form = $2", session, digest),
        });
    }

    /// An answer may name somebody.
    pub(super) fn drop_form_answers(&mut self) {
        self.run(sql!("UPDATE sessions SET form = '', form_answer = NULL WHERE form_answer IS NOT NULL"));
    }
}
