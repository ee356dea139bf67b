//! What a session keeps of the text that it read and wrote, so that the next version costs less.
//!
//! That takes time and memory, which a session that loads only one module should not pay.

use std::sync::Mutex;

use pareir_text::{KnownBodies, WrittenBodies};

use super::Session;

#[derive(Default)]
pub(super) struct Reloads {
    pub(super) known: KnownBodies,
    pub(super) written: Mutex<WrittenBodies>,
}

/// Has `session` prepare for a second module with its first. Any other does so from its second on.
pub fn expect_reloads(session: &mut Session) {
    session.reloads.get_or_insert_default();
}
