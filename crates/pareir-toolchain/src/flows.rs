//! Stand-ins for a compiler, a linker and Cargo. Each does what the tool would have done, with an
//! [`Optimizer`](crate::Optimizer) in between.

pub mod cargo;
mod compile;
mod link;

pub use self::compile::compile;
pub use self::link::link;
