//! Cargo wants a target; only the dependencies matter.
