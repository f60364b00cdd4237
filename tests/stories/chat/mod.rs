//! Chat, as its providers and their clients really behave.
