//! The optimization passes of pareir.
