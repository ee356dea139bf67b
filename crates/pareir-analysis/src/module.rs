//! Analyses of a whole module. They read each function's [`Overview`](crate::Overview), never its
//! instructions.

pub(crate) mod overview;
