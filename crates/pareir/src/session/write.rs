//! What a session gives back.

use std::borrow::Cow;
use std::io::{self, Write};

use pareir_ir::Module;

use super::Session;
use crate::engine::panic_if_planted;
use crate::{Error, Phase, Remark};

impl Session {
    /// The definition of `@name` as text, in time that does not depend on the rest of the module.
    pub fn function_text(&self, name: &str) -> Result<String, Error> {
        let id = self.shown().find_definition(&self.engine.cx, name)?;
        Ok(self.engine.pool.install(|| self.view(id).to_string()))
    }

    /// Writes the whole module as text, in the dialect that it was read in. `out` needs no buffer,
    /// and is flushed.
    pub fn write_text(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        let cx = &self.engine.cx;
        // Of two writes at the same time, one does without.
        let written = self.reloads.as_ref().map(|reloads| &reloads.written);
        self.write(out, |module, out| match written.and_then(|written| written.try_lock().ok()) {
            Some(mut written) => pareir_text::write_again(cx, module, &mut written, out),
            None => pareir_text::write(cx, module, out),
        })
    }

    /// Writes the whole module as bitcode, which the LLVM that made the module can read. It has no
    /// ThinLTO summary. `out` needs no buffer, and is flushed.
    ///
    /// If the module holds something that bitcode cannot, such as an unknown attribute, the error
    /// is of the kind [`io::ErrorKind::InvalidData`] and nothing is written.
    pub fn write_bitcode(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        self.write(out, |module, out| {
            let invalid = |error| io::Error::new(io::ErrorKind::InvalidData, error);
            pareir_bitcode::encode(&self.engine.cx, module).map_err(invalid)?.write_to(out)
        })
    }

    fn write<Out: Write + Send>(
        &self,
        out: &mut Out,
        write: impl FnOnce(&Module, &mut Out) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let stopwatch = self.engine.begin(Phase::Write);
        panic_if_planted("session", "write");
        let outcome = self.engine.pool.install(|| {
            let module = self.shown_module().map_err(io::Error::other)?;
            write(&module, out)
        });
        let outcome = outcome.and_then(|()| out.flush());
        self.engine.end(stopwatch);
        outcome
    }

    /// The module that a reader sees, with its optimized bodies in it.
    fn shown_module(&self) -> Result<Cow<'_, Module>, Error> {
        match self.current_output() {
            Some(output) if output.snapshot().is_none() => {
                output.after_leading_steps(&self.engine.cx, &self.input.snapshot.module)
            }
            _ => Ok(Cow::Borrowed(&self.shown().module)),
        }
    }

    /// What the passes did to the module and what they declined to do, function by function.
    /// Reused results are included, with their present source lines. There are none unless the
    /// module is optimized.
    pub fn remarks(&self) -> Vec<Remark> {
        let Some(output) = self.current_output() else { return Vec::new() };
        output.remarks(&self.engine.cx, &self.input.snapshot.module)
    }
}
