//! The status says what is so, and nothing stalls in silence.

mod allow;
mod clocks;
mod telemetry;
