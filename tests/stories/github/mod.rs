//! Where GitHub differs from what one would assume.
