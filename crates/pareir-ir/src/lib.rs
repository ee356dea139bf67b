//! LLVM IR as pareir holds it: types, constants, bodies, metadata, editor and verifier.
