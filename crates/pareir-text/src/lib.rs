//! Reads and writes textual LLVM IR for pareir.
