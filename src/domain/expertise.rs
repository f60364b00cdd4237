//! expertise
