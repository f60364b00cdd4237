//! Who may see a repository.
