//! `pareir explain`: which source an address, a symbol or a backtrace stands for.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pareir_image::Image;
use pareir_image::explain::{Answer, Explainer, SourceMap};

use crate::arguments::Explain;
use crate::ui::explain;

/// A backtrace stays readable only if a frame takes few lines.
const MOST_SOURCES_IN_A_BACKTRACE: usize = 8;

pub(super) fn run(arguments: &Explain) -> Result<()> {
    let map = read_map(arguments)?;
    if !map.has_lines() {
        eprintln!(
            "note: {} has no debug information; compile it with -g",
            arguments.program.display()
        );
    }
    let explainer = Explainer::new(&map);
    let out = &mut io::stdout().lock();
    if arguments.queries.is_empty() {
        return filter(&explainer, arguments, out);
    }

    let mut answers = Vec::new();
    let address_of = |query: &str| {
        let load_address = arguments.load_address.filter(|_| !query.contains('+'));
        Some(explainer.parse_address(query)?.wrapping_sub(load_address.unwrap_or(0)))
    };
    for queries in arguments.queries.chunk_by(|a, b| address_of(a).and(address_of(b)).is_some()) {
        let Some(addresses) =
            queries.iter().map(|query| address_of(query)).collect::<Option<Vec<u64>>>()
        else {
            let found = explainer.find(&queries[0]);
            ensure!(
                !found.is_empty(),
                "no code of {} stands for `{}`",
                arguments.program.display(),
                queries[0]
            );
            answers.extend(found);
            continue;
        };
        for (query, answer) in queries.iter().zip(explainer.explain_addresses(&addresses)) {
            answers.push(answer.with_context(|| {
                format!("{} has no function at {query}", arguments.program.display())
            })?);
        }
    }
    if arguments.json {
        return write_json(out, &answers);
    }
    Ok(answers.iter().try_for_each(|answer| explain::write(out, answer, "", usize::MAX))?)
}

/// Copies standard input, with an explanation under each line that is a frame of the program.
fn filter(explainer: &Explainer<'_>, arguments: &Explain, out: &mut impl Write) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read standard input")?;
    let input = String::from_utf8_lossy(&input);
    let lines = Vec::from_iter(input.lines());
    let answers = explainer.explain_lines(&lines, arguments.load_address);
    if arguments.json {
        return write_json(out, &Vec::from_iter(answers.into_iter().flatten()));
    }
    for (line, answer) in lines.iter().zip(answers) {
        writeln!(out, "{line}")?;
        answer.iter().try_for_each(|answer| {
            explain::write(out, answer, "    => ", MOST_SOURCES_IN_A_BACKTRACE)
        })?;
    }
    Ok(())
}

fn write_json(out: &mut impl Write, answers: &[Answer]) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(answers)?)?)
}

fn read_map(Explain { program, map, .. }: &Explain) -> Result<SourceMap> {
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let file = read(program)?;
    let name = program.display();
    let Some(path) = map else {
        let map = SourceMap::of_program(&file, program).with_context(|| name.to_string())?;
        ensure!(
            map.has_symbols(),
            "{name} is stripped; link it with `--map FILE`, and give that file here too"
        );
        return Ok(map);
    };
    let map = SourceMap::from_json(&read(path)?).with_context(|| path.display().to_string())?;
    // Nothing in a raw image says where its code is.
    let fits = !Image::is_one(&file) || map.is_for(&file).with_context(|| name.to_string())?;
    ensure!(fits, "{} is the map of another build than {name}", path.display());
    Ok(map)
}
