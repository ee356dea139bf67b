//! Loads several files into a session as one module.

use globset::{Glob, GlobSet};
use pareir_ir::{Context, Global};
use pareir_link::{Input, Merged, TypeNames};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::session::read_module;
use crate::{Error, ErrorKind, Session};

/// Returns the warnings. With `exports`, every symbol that none of them matches becomes local.
pub fn load_merged(
    session: &mut Session,
    files: &[(&str, &[u8])],
    exports: &[String],
) -> Result<Vec<String>, Error> {
    let invalid = |cause: globset::Error| Error::new(ErrorKind::Pipeline, cause.to_string());
    let patterns: Result<Vec<Glob>, _> = exports.iter().map(|pattern| Glob::new(pattern)).collect();
    let exports = patterns.and_then(GlobSet::new).map_err(invalid)?;

    session.load_with(|session| {
        let Merged { module, warnings } = merge_files(&session.engine.cx, files, &exports)?;
        session.adopt(module);
        Ok(warnings)
    })
}

fn merge_files(cx: &Context, files: &[(&str, &[u8])], exports: &GlobSet) -> Result<Merged, Error> {
    let read = |&(name, bytes): &(&str, &[u8])| {
        Ok(Input { name: name.to_owned(), module: read_module(cx, name, bytes)? })
    };
    // Collecting first makes the error that of the first bad file, on any number of threads.
    let inputs: Vec<Result<Input, Error>> = files.par_iter().map(read).collect();
    let inputs = inputs.into_iter().collect::<Result<_, _>>()?;
    let mut merged = pareir_link::merge(cx, inputs, TypeNames::First)
        .map_err(|error| Error::new(ErrorKind::Input, error.0))?;
    if !exports.is_empty() {
        let is_exported = |global: &Global| {
            pareir_link::linker_name(cx, global)
                .is_none_or(|name| exports.is_match(&*cx.text(name)))
        };
        pareir_link::internalize(cx, &mut merged.module, is_exported);
    }
    Ok(merged)
}
