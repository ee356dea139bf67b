//! Analyses of one function for pareir.
