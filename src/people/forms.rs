//! Telling a form that has come twice from one that is meant again.

use super::People;
use crate::domain::base::text::digest;
use crate::shared::Error;
pub use crate::store::{Accepted, FormClaim, SentForm};

impl People {
    /// The cookie is part of the digest and is not stored, so a secret in a form cannot be guessed from it.
    pub fn sent_form(&self, cookie: &str, path: &str, body: &str) -> SentForm {
        SentForm { session: self.session_key(cookie), digest: digest(&format!("{cookie} {path} {body}")) }
    }

    pub async fn claim_form(&self, form: &SentForm) -> Result<FormClaim, Error> {
        Ok(self.storage.store.claim_form(form, self.storage.now()).await?)
    }

    pub async fn finish_form(&self, form: &SentForm, accepted: Option<&Accepted>) -> Result<(), Error> {
        self.storage.write(|changes| changes.finish_form(form, accepted)).await
    }
}
