//! What a session gives back.

use std::borrow::Cow;
use std::io::{self, Write};

use pareir_db as db;
use pareir_ir::Module;

use super::Session;
use super::faults::contain_panic;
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
            None => write(&*self.after_function_passes().map_err(io::Error::other)?, out),
        });
        let outcome = outcome.and_then(|()| out.flush());
        self.end(stopwatch);
        outcome
    }

    /// The module as the passes before the first module pass left it.
    pub(super) fn after_function_passes(&self) -> Result<Cow<'_, Module>, Error> {
        let ids = self.states.iter().map(|(id, _)| id);
        let bodies: Vec<_> =
            ids.filter_map(|id| Some((id, self.optimized_body(id)?.clone()))).collect();
        let mut module = Cow::Borrowed(&self.module);
        if !bodies.is_empty() {
            self.blame_function_passes(|| module.to_mut().install_bodies(&self.cx, bodies))?;
        }
        for pass in self.pipeline.passes().filter(|_| self.is_optimized) {
            if let Some(finish) = pass.module_step() {
                contain_panic(pass.name(), None, || finish(&self.cx, module.to_mut()))?;
            }
        }
        Ok(module)
    }

    /// For work on their bodies, where a fault cannot be traced to one of them.
    pub(super) fn blame_function_passes(&self, run: impl FnOnce()) -> Result<(), Error> {
        let names = Vec::from_iter(self.pipeline.passes().map(|pass| pass.name()));
        contain_panic(&names.join(","), None, run)
    }

    /// What the passes did to the module and what they declined to do, function by function.
    /// Reused results are included, with their present source lines. There are none unless the
    /// module is optimized.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = self.function_pass_remarks();
        if let Some(staged) = self.staged() {
            let (cx, nodes) = (&*self.cx, &*staged.module.nodes);
            remarks.extend(
                staged.remarks.iter().map(|(pass, it)| Remark::of_module(cx, nodes, pass, it)),
            );
        }
        remarks
    }

    fn function_pass_remarks(&self) -> Vec<Remark> {
        if !self.is_optimized || self.pipeline.passes().next().is_none() {
            return Vec::new();
        }
        let (cx, nodes, db) = (&*self.cx, &*self.module.nodes, self.database());
        let mut remarks = Vec::new();
        let (mut rewrites, limit) = (0, self.bisection.as_ref().map_or(usize::MAX, |it| it.limit));
        for (id, definition) in self.module.definitions().filter(|it| !self.is_skipped(it.0)) {
            let function = self.module.globals[id].label.text(cx);
            let mut version = self.original(&db, id);
            for pass in self.pipeline.passes() {
                let result = db::run_pass(&db, version, pass);
                if result.version != version {
                    rewrites += 1;
                    if rewrites > limit {
                        continue;
                    }
                }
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
