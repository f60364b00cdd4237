//! Tells a name that was mistyped from somebody who has nothing to show.

use super::People;
use crate::domain::base::outcome::Cause;
use crate::domain::people::principal::Principal;
use crate::shared::{Error, quoted};

impl People {
    /// What to say when a filter by this name finds nothing, unless it is somebody's in the map.
    pub async fn doubt_about(&self, viewer: &Principal, typed: &str) -> Result<Option<String>, Error> {
        if typed.trim().is_empty() || viewer.is_outsider() {
            return Ok(None);
        }
        let context = self.map.context().await?;
        let doubt = match context.map.called(typed) {
            Ok(_) => return Ok(None),
            Err(Cause::AmbiguousRecipient) => format!("Several in the map are called {}.", quoted(typed)),
            Err(_) => format!("Nobody in the map is called {}.", quoted(typed)),
        };
        let alike: Vec<_> = context.map.names_like(typed).map(ToString::to_string).collect();
        if alike.is_empty() {
            return Ok(Some(format!("{doubt} Try their whole name, login or chat id.")));
        }
        Ok(Some(format!("{doubt} Did you mean {}?", alike.join(" or "))))
    }
}
