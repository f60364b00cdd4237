//! Who may read which repository.
