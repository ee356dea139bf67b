//! Takes in a new version of the module, or of one function, and finds what changed.

use std::sync::Arc;

use pareir_ir::{Body, Context, Facts, Global, GlobalId, Id, Module};
use pareir_text::{KnownBodies, OnRead};
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use xxhash_rust::xxh3::xxh3_128;

use super::{ChangeLog, Session, expect_reloads};
use crate::link::merge::load_merged;
use crate::pipeline::skipped_by_annotation;
use crate::query::Answers;
use crate::snapshot::Snapshot;
use crate::{Error, ErrorKind, Phase};

/// How ELF, wasm, 64-bit Mach-O and archives start.
const MACHINE_CODE: [&[u8]; 4] = [b"\x7fELF", b"\0asm", b"\xcf\xfa\xed\xfe", b"!<arch>\n"];

/// The module as it was loaded and edited.
pub(crate) struct Input {
    pub(crate) snapshot: Snapshot,
    pub(super) definition_count: usize,
    /// Finding out that there are none would take time in proportion to the module.
    has_use_list_orders: bool,
}

impl Input {
    pub(super) fn new(cx: &Context, module: Module) -> Self {
        let snapshot = Snapshot::new(module);
        // The scope is made now, so that replacing a function never has to.
        let (_, has_use_list_orders) =
            rayon::join(|| snapshot.scope(cx), || has_use_list_orders(&snapshot.module));
        let definition_count = snapshot.module.definitions().count();
        Self { snapshot, definition_count, has_use_list_orders }
    }

    /// The id of the function that `global` is a new version of, if no pass could tell them apart.
    /// An equal body becomes the very same one, which queries then find without comparing.
    fn find_unchanged(&self, cx: &Context, global: &mut Global) -> Option<GlobalId> {
        let old_id = self.snapshot.scope(cx).symbol(global.label)?;
        let old = &self.snapshot.module.globals[old_id];
        // A pipeline may skip a section.
        let has_stayed = global.section == old.section;
        let old_body = &old.definition()?.body;
        let body = &mut global.definition_mut()?.body;
        if body != old_body {
            return None;
        }
        *body = old_body.clone();
        has_stayed.then_some(old_id)
    }

    fn forget_stale_records(&mut self, cx: &Context, id: GlobalId) {
        if self.has_use_list_orders {
            self.snapshot.module.forget_stale_records(cx, &[id]);
        }
        self.snapshot.module.summary.clear();
    }
}

impl Session {
    /// Reads and verifies text or bitcode as the first or the next version of the module. `name` is
    /// for error messages.
    ///
    /// Functions are matched by name with those of the last version. One whose code is the same
    /// keeps its results, even if its source lines, its metadata numbers or the names of its
    /// string constants moved. From the third version on, its text is not parsed either. After an error the session is as it was.
    ///
    /// After very many edits, a load gives back the memory that they left behind, and all
    /// functions are computed anew.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        load_in_parts(self, name, bytes, &|_| {})?;
        self.input.snapshot.source_digest = self.engine.cache.as_ref().map(|_| xxh3_128(bytes));
        Ok(())
    }

    /// Like [`Self::load`], for several files that make one program. Each has a name and its bytes.
    /// Their symbols are resolved as a linker would, and the warnings about that are returned.
    ///
    /// ```
    /// let mut session = pareir::Session::new();
    /// session.load_program(&[
    ///     ("main.ll", b"declare void @work()  define void @main() { call void @work()  ret void }"),
    ///     ("work.ll", b"define void @work() { ret void }"),
    /// ])?;
    /// let main = session.function("main")?;
    /// assert!(main.calls().all(|call| call.callee().unwrap().is_definition()));
    /// # Ok::<(), pareir::Error>(())
    /// ```
    pub fn load_program(&mut self, files: &[(&str, &[u8])]) -> Result<Vec<String>, Error> {
        load_merged(self, files, &[])
    }

    /// Has `read` make the next input, of this session or of one that starts afresh in its place.
    pub(crate) fn load_with<T: Send>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let stopwatch = self.engine.begin(Phase::Read);
        let outcome = self.engine.pool.clone().install(|| match self.successor() {
            Some(mut successor) => read(&mut successor).inspect(|_| self.hand_over_to(successor)),
            None => read(self),
        });
        self.engine.end(stopwatch);
        outcome
    }

    fn read(&mut self, name: &str, bytes: &[u8], on_read: OnRead) -> Result<(), Error> {
        if self.input.definition_count > 0 {
            expect_reloads(self);
        }
        let known = self.reloads.as_mut().map(|reloads| &mut reloads.known);
        let module = read_in_parts(&self.engine.cx, name, bytes, on_read, known)?;
        self.adopt(module);
        Ok(())
    }

    /// Makes `module` the input.
    pub(crate) fn adopt(&mut self, mut module: Module) {
        let cx = &self.engine.cx;
        let annotated = skipped_by_annotation(cx, &module);
        let globals: Vec<&mut Global> = module.globals.values_mut().collect();
        let find_unchanged = |global: &mut Global| {
            let was_annotated = self.input.snapshot.is_skipped_by_annotation(cx, global.label);
            let has_same_annotation = annotated.contains(&global.label) == was_annotated;
            self.input.find_unchanged(cx, global).filter(|_| has_same_annotation)
        };
        let unchanged: Vec<Option<GlobalId>> =
            globals.into_par_iter().map(find_unchanged).collect();

        for (id, definition) in module.definitions() {
            if unchanged[id.index()].is_none() {
                self.growth.add_version(&definition.body);
            }
        }
        if let Some(output) = &mut self.output {
            output.carry_over(&module, &unchanged);
        }
        let old = &self.input.snapshot;
        let old_version = |global: &Global| old.scope(cx).symbol(global.label);
        let is_same = |earlier, id: GlobalId| {
            module.globals[id]
                .definition()
                .is_some_and(|new| new.body == old.definition(earlier).body)
        };
        self.changes = ChangeLog::new((cx, &old.module), &module, old_version, is_same);
        self.answers.note_new_module();
        self.input = Input::new(cx, module);
    }

    /// Replaces one function of the module. `text` is a single `define` with the name and the
    /// type that the function has; it can use the module's symbols, types, attribute groups and
    /// metadata. After an error the session is as it was.
    ///
    /// The time taken depends on `text` alone, unless the function's attributes, linkage or
    /// alignment change or the module has `uselistorder` directives: those take one search of the
    /// module.
    pub fn replace_function(&mut self, text: &str) -> Result<(), Error> {
        let stopwatch = self.engine.begin(Phase::Read);
        let outcome = self.engine.pool.clone().install(|| {
            let cx = &self.engine.cx;
            let input = &self.input.snapshot;
            let (id, global) =
                pareir_text::read_function(cx, &input.module, input.scope(cx), text.as_bytes())?;
            self.clear_database_if_outgrown();
            self.install(id, global);
            Ok(())
        });
        self.engine.end(stopwatch);
        outcome.map_err(|error| Error::reading("<function>", error))
    }

    fn install(&mut self, id: GlobalId, mut global: Global) {
        let cx = &self.engine.cx.clone();
        let is_unchanged = self.input.find_unchanged(cx, &mut global).is_some();
        let facts = global.facts(cx);
        self.input.has_use_list_orders |= orders_uses(&global);

        // Both what the old body used and what the new one uses have other use lists now.
        self.input.forget_stale_records(cx, id);
        let old = std::mem::replace(&mut self.input.snapshot.module.globals[id], global);
        self.input.forget_stale_records(cx, id);

        self.input.snapshot.source_digest = None;
        // Its lines can have moved, even if its code is the same.
        self.each_answers().for_each(|answers| answers.note_edit(old.label));
        if old.definition().is_none() {
            self.input.definition_count += 1;
            self.each_answers().for_each(Answers::note_new_module);
        }
        if let Some(output) = &mut self.output {
            output.is_current = false;
        }
        if !is_unchanged {
            self.note_edit(id);
        }
        if facts != old.facts(cx) {
            self.tell_users(id, facts);
        }
    }

    /// Gives the bodies that use `symbol` its new facts.
    fn tell_users(&mut self, symbol: GlobalId, facts: Facts) {
        let module = &self.input.snapshot.module;
        let users = module.par_ids().filter_map(|id| {
            let definition = module.globals[id].definition()?;
            let mut slots = definition.bindings.globals.iter();
            let (slot, _) = slots.find(|&(_, &bound)| bound == Some(symbol))?;
            (definition.body.global_slots()[slot] != facts).then(|| {
                let mut body = Body::clone(&definition.body);
                body.set_facts(slot, facts);
                (id, Arc::new(body))
            })
        });
        for (id, body) in users.collect::<Vec<_>>() {
            let user = &mut self.input.snapshot.module.globals[id];
            user.definition_mut().expect("a user has a body").body = body;
            self.note_edit(id);
        }
    }

    pub(super) fn each_answers(&mut self) -> impl Iterator<Item = &mut Answers> {
        [&mut self.answers]
            .into_iter()
            .chain(self.output.as_mut().map(|output| &mut output.answers))
    }

    fn note_edit(&mut self, id: GlobalId) {
        let label = self.input.snapshot.label(id);
        self.each_answers().for_each(|answers| answers.note_edit(label));
        self.changes.note_edit(id);
        self.growth.add_version(&self.input.snapshot.definition(id).body);
        if let Some(output) = &mut self.output {
            output.outdated.push(id);
        }
    }
}

/// Like [`Session::load`], for a caller that can give back the memory of what has been read.
pub fn load_in_parts(
    session: &mut Session,
    name: &str,
    bytes: &[u8],
    on_read: OnRead,
) -> Result<(), Error> {
    session.load_with(|session| session.read(name, bytes, on_read))
}

/// Reads and verifies text or bitcode. `name` is for error messages.
pub(crate) fn read_module(cx: &Context, name: &str, bytes: &[u8]) -> Result<Module, Error> {
    read_in_parts(cx, name, bytes, &|_| {}, None)
}

fn read_in_parts(
    cx: &Context,
    name: &str,
    bytes: &[u8],
    on_read: OnRead,
    known: Option<&mut KnownBodies>,
) -> Result<Module, Error> {
    if pareir_bitcode::is_bitcode(bytes) {
        let damaged = |error| Error::new(ErrorKind::Input, format!("{name}: {error}"));
        pareir_bitcode::read(cx, bytes).map_err(damaged)
    } else if MACHINE_CODE.iter().any(|magic| bytes.starts_with(magic)) {
        let cause = "this is an object file or an archive, not LLVM IR; compile with -emit-llvm";
        Err(Error::new(ErrorKind::Input, format!("{name}: {cause}")))
    } else {
        let module = pareir_text::read_in_parts(cx, bytes, on_read, known);
        module.map_err(|error| Error::reading(name, error))
    }
}

fn has_use_list_orders(module: &Module) -> bool {
    !module.use_list_orders.is_empty()
        || module.par_ids().any(|id| orders_uses(&module.globals[id]))
}

fn orders_uses(global: &Global) -> bool {
    global.definition().is_some_and(|definition| !definition.bindings.use_list_orders.is_empty())
}
