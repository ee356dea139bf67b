//! What a session gives back.

use std::borrow::Cow;
use std::io::{self, Write};

use pareir_db as db;
use pareir_ir::Module;
use pareir_passes::FunctionPass;

use super::Session;
use crate::remarks::{Remark, SourceLocation};
use crate::{Error, Phase};

impl Session {
    /// The definition of `@name` as text, in time that does not depend on the rest of the module.
    pub fn function_text(&self, name: &str) -> Result<String, Error> {
        let id = self.find_definition(name)?;
        Ok(self.pool.install(|| self.printer(id, self.current_body(id)).function()))
    }

    /// Writes the whole module as text, in the dialect that it was read in. `out` needs no buffer,
    /// and is flushed.
    pub fn write_text(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        self.write(out, |module, out| pareir_text::write(&self.cx, module, out))
    }

    /// Writes the whole module as bitcode, which the LLVM that made the module can read. It has no
    /// ThinLTO summary. `out` needs no buffer, and is flushed.
    ///
    /// If the module holds something that bitcode cannot, such as an unknown attribute, the error
    /// is of the kind [`io::ErrorKind::InvalidData`] and nothing is written.
    pub fn write_bitcode(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        self.write(out, |module, out| {
            let invalid = |error| io::Error::new(io::ErrorKind::InvalidData, error);
            pareir_bitcode::encode(&self.cx, module).map_err(invalid)?.write_to(out)
        })
    }

    fn write<Out: Write + Send>(
        &self,
        out: &mut Out,
        write: impl FnOnce(&Module, &mut Out) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let stopwatch = self.begin(Phase::Write);
        let outcome = self.pool.install(|| match self.staged() {
            Some(staged) => write(&staged.module, out),
            None => write(&self.after_function_passes(), out),
        });
        let outcome = outcome.and_then(|()| out.flush());
        self.end(stopwatch);
        outcome
    }

    /// The module as the passes before the first module pass left it.
    pub(super) fn after_function_passes(&self) -> Cow<'_, Module> {
        let ids = self.states.iter().map(|(id, _)| id);
        let bodies: Vec<_> =
            ids.filter_map(|id| Some((id, self.optimized_body(id)?.clone()))).collect();
        let mut module = Cow::Borrowed(&self.module);
        if !bodies.is_empty() {
            module.to_mut().install_bodies(&self.cx, bodies);
        }
        let finishers = self.pipeline.passes().filter_map(FunctionPass::module_step);
        finishers
            .filter(|_| self.is_optimized)
            .for_each(|finish| finish(&self.cx, module.to_mut()));
        module
    }

    /// What the passes did to the module and what they declined to do, function by function.
    /// Reused results are included, with their present source lines. There are none unless the
    /// module is optimized.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = self.function_pass_remarks();
        if let Some(staged) = self.staged() {
            remarks.extend(staged.remarks.iter().map(|(pass, it)| {
                let read =
                    |location| SourceLocation::read(&self.cx, &staged.module.nodes, location);
                Remark::new(pass, &it.symbol.text(&self.cx), &it.remark, it.location.and_then(read))
            }));
        }
        remarks
    }

    fn function_pass_remarks(&self) -> Vec<Remark> {
        if !self.is_optimized || self.pipeline.passes().next().is_none() {
            return Vec::new();
        }
        let (cx, nodes, db) = (&*self.cx, &*self.module.nodes, self.database());
        let mut remarks = Vec::new();
        for (id, definition) in self.module.definitions().filter(|it| !self.is_skipped(it.0)) {
            let function = self.module.globals[id].label.text(cx);
            let mut version = self.original(&db, id);
            for pass in self.pipeline.passes() {
                let result = db::run_pass(&db, version, pass);
                let metadata = definition.bindings.resolve_metadata(cx, nodes, version.body(&db));
                remarks.extend(result.report.remarks.iter().map(|remark| {
                    let location = remark.location.map(|slot| metadata[slot]);
                    let location = location.and_then(|it| SourceLocation::read(cx, nodes, it));
                    Remark::new(pass.name(), &function, remark, location)
                }));
                version = result.version;
            }
        }
        remarks
    }
}
