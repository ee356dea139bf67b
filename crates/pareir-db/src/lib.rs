//! The salsa inputs and queries of pareir.
