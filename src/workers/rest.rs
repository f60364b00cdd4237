//! Tells when every loop has come to rest: nothing is running, and nothing is due.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{mpsc, oneshot};

/// Dropping it tells whoever asked that the loop is at rest.
pub type Question = oneshot::Sender<()>;

#[derive(Default)]
pub struct Rest {
    loops: Mutex<Vec<mpsc::UnboundedSender<Question>>>,
    stirrings: Arc<AtomicU64>,
}

/// One loop's end of [`Rest`].
pub struct Probe {
    questions: mpsc::UnboundedReceiver<Question>,
    stirrings: Arc<AtomicU64>,
}

impl Rest {
    pub fn probe(&self) -> Probe {
        let (sender, questions) = mpsc::unbounded_channel();
        let mut loops = self.loops.lock().unwrap_or_else(PoisonError::into_inner);
        loops.retain(|sender| !sender.is_closed());
        loops.push(sender);
        Probe { questions, stirrings: Arc::clone(&self.stirrings) }
    }

    /// One loop's work can give another some, so they are asked until none has stirred in between.
    pub async fn reached(&self) {
        loop {
            let before = self.stirrings.load(Ordering::SeqCst);
            let loops = self.loops.lock().unwrap_or_else(PoisonError::into_inner).clone();
            for sender in loops {
                let (question, answered) = oneshot::channel();
                sender.send(question).ok();
                answered.await.ok();
            }
            if self.stirrings.load(Ordering::SeqCst) == before {
                return;
            }
        }
    }
}

impl Probe {
    /// To be called after each piece of work.
    pub fn stir(&self) {
        self.stirrings.fetch_add(1, Ordering::SeqCst);
    }

    pub async fn asked(&mut self) -> Option<Question> {
        self.questions.recv().await
    }
}
