//! Keeps runs in the disk cache.
//!
//! A run is a function of what it reads. So a stored one lists its reads with their digests, and
//! stands for a new run whenever all of them match. Guesses are read like any other answer, so
//! recursion needs nothing more.

use std::sync::Arc;

use dashmap::DashMap;
use indexmap::IndexSet;
use pareir_cache::Pack;
use pareir_ir::digest::{Encodable, Encoder};
use pareir_ir::{Context, Label};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::answers::{Key, Run};
use super::question::Panicked;
use super::tracker::Setting;
use super::{Answer, Answers, Input, Part, QuestionId, Tracker, World};

/// One function's first run, its last one, and a few for edits that are undone.
const MOST_RUNS: usize = 4;

/// A run that rests on more answers of other questions counts as having read everything.
const MOST_FOREIGN_ANSWERS: usize = 64;

/// The entry with the answers for all functions of one file. No function's entry has this name.
const SWEEP: &[u8] = &[u8::MAX];

#[derive(Default)]
pub(super) struct Shelves {
    open: DashMap<QuestionId, Arc<Shelf>, FxBuildHasher>,
    /// Of the present module.
    digests: DashMap<Input, Option<u128>, FxBuildHasher>,
}

/// The stored runs of one question. They are saved when it is dropped.
pub(super) struct Shelf {
    /// `None` only while it is dropped.
    pack: Option<Pack>,
    /// The entries that have gained a run, by their names.
    changed: DashMap<Vec<u8>, Vec<StoredRun>, FxBuildHasher>,
}

#[derive(Serialize, Deserialize)]
struct StoredRun {
    reads: Vec<(Read, u128)>,
    answer: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum Read {
    Of(StoredLabel, Part),
    Header,
    SymbolList,
    Everything,
    /// The answer of the same question about this function.
    Answer(StoredLabel),
}

#[derive(Serialize, Deserialize)]
enum StoredLabel {
    Name(Vec<u8>),
    Number(u32),
}

impl Shelves {
    pub(super) fn forget_digests(&mut self) {
        if !self.digests.is_empty() {
            self.digests = DashMap::default();
        }
    }
}

impl Answers {
    /// Writes what the disk cache has gained.
    pub(crate) fn save(&self) {
        self.shelves.open.clear();
    }
}

impl World<'_> {
    /// `None` unless the answers of `question` are stored.
    pub(super) fn shelf(self, question: QuestionId) -> Option<Arc<Shelf>> {
        let name = self.answers.questions.get(question).stored_name.as_ref()?;
        let cache = self.engine.cache.as_ref().filter(|_| !self.answers.is_scratch)?;
        let shelves = &self.answers.shelves.open;
        if let Some(shelf) = shelves.get(&question) {
            return Some(shelf.clone());
        }

        let mut target = Encoder::new(self.cx());
        self.module().target.encode(&mut target);
        let work = format!("{name} {:x}", target.take_digest()?.bits());
        let open = || {
            let pack = Pack::open(&cache.0, self.cx(), self.module(), &work);
            Arc::new(Shelf { pack: Some(pack), changed: DashMap::default() })
        };
        Some(shelves.entry(question).or_insert_with(open).clone())
    }

    /// Has `solve` settle `keys`, which are all the functions, unless the cache has the answers for
    /// this very file. Those need no digest of any function, which can cost more than a run.
    pub(super) fn sweep_through_cache(
        self,
        question: QuestionId,
        keys: &[Key],
        solve: impl FnOnce(),
    ) {
        let is_first = keys.first().is_some_and(|key| !self.answers.nodes.contains_key(key));
        let Some(shelf) = is_first.then(|| self.shelf(question)).flatten() else { return solve() };
        if !self.restore_sweep(&shelf, keys) {
            solve();
            let encode = |&key: &Key| self.encode(key, &self.answers.final_answer(key)?);
            let answers: Option<Vec<Vec<u8>>> = self.map(keys, keys, encode).into_iter().collect();
            if let Some(sweep) = self.source_digest().zip(answers) {
                shelf.pack().insert(SWEEP, to_bytes(&sweep));
            }
        }
        self.answers.shelves.open.remove(&question);
    }

    fn restore_sweep(self, shelf: &Shelf, keys: &[Key]) -> bool {
        let decode = |bytes: &[u8]| {
            let (digest, stored): (u128, Vec<&[u8]>) = postcard::from_bytes(bytes).ok()?;
            (Some(digest) == self.source_digest() && stored.len() == keys.len()).then_some(())?;
            let stored = Vec::from_iter(keys.iter().copied().zip(stored));
            let restore = |&(key, bytes): &(Key, &[u8])| {
                let question = &self.answers.questions.get(key.question).question;
                let answer = question.decode(self, self.subject(key)?, bytes)?;
                let inputs = [Input::Everything].into_iter().collect();
                self.answers.publish([(key, Run { answer, inputs, asked: Vec::new() })], false);
                Some(())
            };
            self.answers.watch(self, Input::Everything, keys);
            self.map(&stored, keys, restore).into_iter().collect::<Option<()>>()
        };
        let is_restored = shelf.pack().get(SWEEP, decode).is_some();
        self.engine.work().count_cache_hits(if is_restored { keys.len() } else { 0 });
        is_restored
    }

    fn encode(self, key: Key, answer: &Answer) -> Option<Vec<u8>> {
        let question = &self.answers.questions.get(key.question).question;
        let function = self.subject(key).filter(|_| !answer.is::<Panicked>())?;
        question.encode(self, function, answer)
    }

    fn stable_digest(self, input: Input) -> Option<u128> {
        let digests = &self.answers.shelves.digests;
        digests.get(&input).map(|known| *known).unwrap_or_else(|| {
            let digest = input.digest(self).map(|digest| digest.bits());
            digests.insert(input, digest);
            digest
        })
    }

    /// The inputs that the answers of `keys` rest on. Another process has no way to ask for those.
    fn inputs_behind(self, keys: impl Iterator<Item = Key>) -> Option<Vec<Input>> {
        let mut reached = IndexSet::<Key, FxBuildHasher>::from_iter(keys);
        let mut inputs = Vec::new();
        for position in 0..MOST_FOREIGN_ANSWERS {
            let Some(&key) = reached.get_index(position) else { return Some(inputs) };
            let run = &self.answers.nodes.get(&key)?.run;
            inputs.extend(&run.inputs);
            reached.extend(run.asked.iter().map(|&(asked, _)| asked).take(MOST_FOREIGN_ANSWERS));
        }
        Some(vec![Input::Everything])
    }
}

impl Shelf {
    fn pack(&self) -> &Pack {
        self.pack.as_ref().expect("it is not being dropped")
    }

    fn stored_runs(&self, name: &[u8]) -> Vec<StoredRun> {
        self.pack().get(name, |bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default()
    }

    /// A stored run whose reads all match, and whether it has guessed.
    pub(super) fn replay(
        &self,
        world: World<'_>,
        key: Key,
        setting: Setting<'_>,
    ) -> Option<(Run, bool)> {
        let function = world.subject(key)?;
        let found = self.stored_runs(&entry_name(world.cx(), key)).into_iter().find_map(|stored| {
            let tracker = Tracker::new(key.question, setting);
            for (read, digest) in stored.reads {
                (read.repeat(world, key, &tracker)? == digest).then_some(())?;
            }
            let question = &world.answers.questions.get(key.question).question;
            Some(tracker.finish(question.decode(world, function, &stored.answer)?))
        });
        world.engine.work().count_cache_lookup(found.is_some());
        found
    }

    pub(super) fn keep(&self, world: World<'_>, key: Key, run: &Run) {
        if let Some(stored) = StoredRun::new(world, key, run) {
            let name = entry_name(world.cx(), key);
            let mut runs =
                self.changed.entry(name.clone()).or_insert_with(|| self.stored_runs(&name));
            runs.insert(0, stored);
            runs.truncate(MOST_RUNS);
        }
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        let Some(pack) = self.pack.take() else { return };
        for (name, runs) in std::mem::take(&mut self.changed) {
            pack.insert(&name, to_bytes(&runs));
        }
        // A cache that cannot be written only costs time.
        _ = pack.save();
    }
}

impl StoredRun {
    fn new(world: World<'_>, key: Key, run: &Run) -> Option<Self> {
        let cx = world.cx();
        let answer = world.encode(key, &run.answer)?;
        let (own, foreign): (Vec<_>, Vec<_>) =
            run.asked.iter().partition(|(asked, _)| asked.question == key.question);
        let is_sure = |(asked, seen): &&(Key, Answer)| {
            let entry = world.answers.questions.get(asked.question);
            world.answers.final_answer(*asked).is_some_and(|answer| entry.is_same(seen, &answer))
        };
        foreign.iter().all(is_sure).then_some(())?;

        let behind = world.inputs_behind(foreign.iter().map(|(asked, _)| *asked))?;
        let mut reads = Vec::new();
        for input in IndexSet::<_, FxBuildHasher>::from_iter(run.inputs.iter().chain(&behind)) {
            reads.push((Read::of(cx, *input), world.stable_digest(*input)?));
        }
        for (asked, seen) in own {
            let read = Read::Answer(StoredLabel::new(cx, asked.function?));
            reads.push((read, xxh3_128(&world.encode(*asked, seen)?)));
        }
        Some(Self { reads, answer })
    }
}

impl Read {
    fn of(cx: &Context, input: Input) -> Self {
        match input {
            Input::Of(label, part) => Self::Of(StoredLabel::new(cx, label), part),
            Input::Header => Self::Header,
            Input::SymbolList => Self::SymbolList,
            Input::Everything => Self::Everything,
        }
    }

    /// Reads it for a run of `key`, and gives its present digest.
    fn repeat(self, world: World<'_>, key: Key, tracker: &Tracker<'_>) -> Option<u128> {
        let input = match self {
            Self::Of(label, part) => Input::Of(label.intern(world.cx()), part),
            Self::Header => Input::Header,
            Self::SymbolList => Input::SymbolList,
            Self::Everything => Input::Everything,
            Self::Answer(label) => {
                let asked = Key { function: Some(label.intern(world.cx())), ..key };
                return Some(xxh3_128(&world.encode(asked, &tracker.ask(world, asked))?));
            }
        };
        tracker.read(input);
        world.stable_digest(input)
    }
}

impl StoredLabel {
    fn new(cx: &Context, label: Label) -> Self {
        match label {
            Label::Name(name) => Self::Name(cx[name].to_vec()),
            Label::Number(number) => Self::Number(number),
        }
    }

    fn intern(self, cx: &Context) -> Label {
        match self {
            Self::Name(bytes) => Label::Name(cx.name(bytes)),
            Self::Number(number) => Label::Number(number),
        }
    }
}

fn entry_name(cx: &Context, key: Key) -> Vec<u8> {
    to_bytes(&key.function.map(|label| StoredLabel::new(cx, label)))
}

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("lists and numbers have an encoding")
}
