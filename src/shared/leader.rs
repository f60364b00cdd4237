//! Whether this is the one replica that is connected to chat.

use std::sync::{Arc, Mutex};

use super::error::Error;
use crate::chat::Chats;
use crate::locks::lock;
use crate::store::{Changes, Lease};

#[derive(Default)]
pub struct Leader {
    chats: Mutex<Option<Arc<Chats>>>,
    /// `None` on SQLite, where nobody else can lead.
    lease: Mutex<Option<Lease>>,
}

impl Leader {
    /// To be called before a term begins.
    pub fn hold(&self, lease: Option<Lease>) {
        *lock(&self.lease) = lease;
    }

    pub fn begin_term(&self, chats: Arc<Chats>) {
        *lock(&self.chats) = Some(chats);
    }

    pub fn end_term(&self) {
        *lock(&self.chats) = None;
    }

    pub fn leads(&self) -> bool {
        lock(&self.chats).is_some()
    }

    pub fn chats(&self) -> Result<Arc<Chats>, Error> {
        lock(&self.chats).clone().ok_or(Error::NotLeading)
    }

    /// Lets `changes` commit only while the term that `chats` belongs to lasts, by the database's own record.
    pub fn fence(&self, chats: &Chats, changes: &mut Changes) -> Result<(), Error> {
        if !std::ptr::eq(&*self.chats()?, chats) {
            return Err(Error::NotLeading);
        }
        lock(&self.lease).iter().for_each(|lease| changes.still_held(lease));
        Ok(())
    }
}
