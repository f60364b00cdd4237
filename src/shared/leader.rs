//! Whether this is the one replica that is connected to chat.

use std::sync::{Arc, Mutex};

use super::error::Error;
use crate::chat::Chats;
use crate::locks::lock;

#[derive(Default)]
pub struct Leader(Mutex<Option<Arc<Chats>>>);

impl Leader {
    pub fn begin_term(&self, chats: Arc<Chats>) {
        *lock(&self.0) = Some(chats);
    }

    pub fn end_term(&self) {
        *lock(&self.0) = None;
    }

    pub fn leads(&self) -> bool {
        lock(&self.0).is_some()
    }

    pub fn chats(&self) -> Result<Arc<Chats>, Error> {
        lock(&self.0).clone().ok_or(Error::NotLeading)
    }
}
