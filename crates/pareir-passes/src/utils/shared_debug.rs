//! Debug information for code that serves several places.
//!
//! The code keeps the lines and the variables of one copy, the *leader*, in a subprogram of its own:
//!
//! ```text
//! #0  parse_users or parse_orders [shared] (text=...) at main.rs:5
//! #1  parse_orders () at main.rs:21
//! #2  main () at main.rs:40
//! ```
//!
//! The caller's frame says which copy is running. The lines of the other copies are in a table of
//! [`Origins`](pareir_origins::Origins), which a discriminator on each location leads to.

mod description;
mod locations;
mod scopes;
mod sources;

pub(crate) use self::description::{CodeCopy, Description, shared_name};
pub(crate) use self::locations::{common_frame, discriminator, start_of, with_discriminator};
pub(crate) use self::scopes::{NewScopes, Root, add_loop};
pub use self::sources::Sources;
