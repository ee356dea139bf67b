//! Seeded one-line edits to a program's sources. Each adds a statement at the start of a function,
//! and stays for the edits that follow.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use xshell::{Shell, cmd};

use super::sites::{self, Site};
use super::{Build, object_name};
use crate::llvm::Llvm;
use crate::{process, project};

/// How many sites are tried for one edit.
const ATTEMPTS: usize = 50;

/// A small function has at most this many lines in its body.
const SMALL_BODY_LINES: usize = 8;

/// An edit to a popular function goes to one of this many.
const POPULAR_FUNCTIONS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EditKind {
    Statement,
    String,
    NewFunction,
    /// A statement in a small function that many call.
    PopularFunction,
}

impl EditKind {
    /// The kinds in turn.
    pub(crate) fn nth(number: usize) -> EditKind {
        use EditKind::{NewFunction, PopularFunction, Statement, String};
        let kinds = [Statement, String, NewFunction, PopularFunction];
        kinds[number % kinds.len()]
    }
}

/// What an edit does to the line numbers of the code below it.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Lines {
    Stay,
    Move,
}

pub(crate) struct Edit {
    kind: EditKind,
    /// The index of the file among the build's.
    unit: usize,
    function: String,
    line: usize,
    /// Part of the name of each symbol that the edit adds.
    marker: String,
}

impl Edit {
    /// Whether an object or a program has the edit's code.
    pub(crate) fn is_in(&self, file: &Path) -> Result<bool> {
        let marker = self.marker.as_bytes();
        Ok(fs::read(file)?.windows(marker.len()).any(|window| window == marker))
    }

    fn apply_to(&self, source: &str, lines: Lines) -> String {
        let marker = &self.marker;
        let count =
            format!("static volatile int {marker}count; {marker}count = {marker}count + 1;");
        let mut edited = String::new();
        let statement = match self.kind {
            EditKind::Statement | EditKind::PopularFunction => count,
            EditKind::String => {
                format!("static const char *volatile {marker}text; {marker}text = \"{marker}\";")
            }
            EditKind::NewFunction => {
                let header = format!("__attribute__((noinline)) static void {marker}call(void)");
                edited += &format!("{header} {{ {count} }}\n#line 1\n");
                format!("{marker}call();")
            }
        };
        let separator = match lines {
            Lines::Stay => ' ',
            Lines::Move => '\n',
        };
        for (index, line) in source.lines().enumerate() {
            edited += line;
            if index == self.line {
                edited += &format!("{separator}{{ {statement} }}");
            }
            edited.push('\n');
        }
        edited
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            EditKind::Statement => "a statement in",
            EditKind::String => "a string in",
            EditKind::NewFunction => "a new function for",
            EditKind::PopularFunction => "a statement in the popular",
        };
        write!(f, "{what} {}", self.function)
    }
}

pub(crate) struct Editor<'a> {
    build: &'a Build,
    /// A copy of the library.
    root: PathBuf,
    rng: Rng,
    edits_drawn: usize,
    /// The functions that may be edited, if not all.
    editable: Option<HashSet<String>>,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(build: &'a Build, seed: u64) -> Result<Editor<'a>> {
        let root = build.link.path("sources");
        project::copy_files(&build.units[0].root, &root)?;
        Ok(Editor { build, root, rng: Rng::with_seed(seed), edits_drawn: 0, editable: None })
    }

    /// Edits only functions that are in `program`: an edit to dead code costs a link nothing.
    pub(crate) fn within(self, program: &Path) -> Result<Editor<'a>> {
        let sh = Shell::new()?;
        let nm = Llvm::CURRENT.tool("llvm-nm")?;
        let symbols = process::run(cmd!(sh, "{nm} --defined-only --demangle -j {program}"))?;
        let editable = symbols.lines().filter_map(sites::function_name).map(str::to_owned);
        Ok(Editor { editable: Some(editable.collect()), ..self })
    }

    /// Edits a file and recompiles it. An edit is taken back and another one drawn until the file
    /// compiles and its object has the new code.
    pub(crate) fn edit(&mut self, kind: EditKind, lines: Lines) -> Result<Edit> {
        for _ in 0..ATTEMPTS {
            let edit = self.draw(kind)?;
            let unit = &self.build.units[edit.unit];
            let file = self.root.join(&unit.source);
            let object = self.build.link.path(&object_name(&unit.source));
            let original = fs::read_to_string(&file)?;
            fs::write(&file, edit.apply_to(&original, lines))?;
            let compiles = self.recompile(&edit, self.build).is_ok();
            if compiles && edit.is_in(&object)? {
                return Ok(edit);
            }
            fs::write(&file, original)?;
            self.recompile(&edit, self.build)?;
        }
        bail!("none of {ATTEMPTS} edits took effect")
    }

    /// Compiles the file of `edit`, as it is now, for a build of the same program.
    pub(crate) fn recompile(&self, edit: &Edit, build: &Build) -> Result<()> {
        build.compile(&build.units[edit.unit], &self.root)
    }

    fn draw(&mut self, kind: EditKind) -> Result<Edit> {
        let files = self.build.units.iter().map(|unit| self.root.join(&unit.source));
        let sources = files.map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
        let mut candidates = Vec::new();
        for (unit, source) in sources.iter().enumerate() {
            candidates.extend(sites::find(source).into_iter().map(|site| (unit, site)));
        }
        if let Some(editable) = &self.editable {
            candidates.retain(|(_, site)| editable.contains(site.function));
        }
        keep_unambiguous(&mut candidates);
        if kind == EditKind::PopularFunction {
            keep_popular(&mut candidates, &sources);
        }
        let (unit, site) = self.rng.choice(candidates).context("found no function to edit")?;
        self.edits_drawn += 1;
        let marker = format!("edit_{}_", self.edits_drawn);
        Ok(Edit { kind, unit, function: site.function.to_owned(), line: site.line, marker })
    }
}

/// Drops overloads and other functions that share a name, of which a program may lack some.
fn keep_unambiguous(candidates: &mut Vec<(usize, Site<'_>)>) {
    let definitions = occurrences(candidates.iter().map(|(_, site)| site.function));
    candidates.retain(|(_, site)| definitions[site.function] == 1);
}

fn occurrences<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// Keeps the small functions whose names occur most often in `sources`.
fn keep_popular(candidates: &mut Vec<(usize, Site<'_>)>, sources: &[String]) {
    let mentions = occurrences(sources.iter().flat_map(|source| sites::names(source)));
    candidates.retain(|(_, site)| site.body_lines <= SMALL_BODY_LINES);
    candidates.sort_by_key(|(_, site)| Reverse(mentions[site.function]));
    candidates.truncate(POPULAR_FUNCTIONS);
}
