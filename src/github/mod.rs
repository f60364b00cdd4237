//! GitHub: authentication, reads, the few writes, and webhooks.
