//! An incremental, parallel optimizer and compiler database for LLVM IR.
