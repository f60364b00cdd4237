//! Health tells the truth.
