//! Reads the text of a pipeline.

use pareir_passes::{ParsePassError, Pass};

use super::{FunctionStep, Pipeline, SMALLEST, Step, VERIFY};

const WRAPPERS: &[&str] = &["module", "function", "loop", "loop-mssa"];

/// Each step, with its plain spelling.
pub(super) fn parse(text: &str) -> Result<Vec<(Step, String)>, String> {
    let mut steps = Vec::new();
    if text.trim().is_empty() {
        return Ok(steps);
    }
    let mut open_wrappers = 0usize;
    for mut item in text.split(',') {
        while let Some((wrapper, inner)) = item.split_once('(') {
            if !WRAPPERS.contains(&wrapper.trim()) {
                let (wrapper, known) = (wrapper.trim(), WRAPPERS.join(", "));
                return Err(format!("`{wrapper}` cannot hold passes; these can: {known}"));
            }
            (item, open_wrappers) = (inner, open_wrappers + 1);
        }
        while let Some(inner) = item.trim_end().strip_suffix(')') {
            open_wrappers = open_wrappers.checked_sub(1).ok_or("a `)` closes nothing")?;
            item = inner;
        }
        match item.trim() {
            "default<Oz>" => steps.extend(parse(SMALLEST)?),
            level if level.starts_with("default<") => {
                return Err(format!("there is no `{level}`; the only level is `default<Oz>`"));
            }
            item => steps.push(step(item)?),
        }
    }
    if open_wrappers > 0 { Err("a `(` is never closed".into()) } else { Ok(steps) }
}

fn step(text: &str) -> Result<(Step, String), String> {
    let (name, options) = match text.split_once('<') {
        None => (text, ""),
        Some((name, rest)) => {
            let unclosed = || format!("`{text}` must end in `>`; separate options with `;`");
            (name.trim_end(), rest.strip_suffix('>').ok_or_else(unclosed)?)
        }
    };
    let options: Vec<&str> =
        options.split(';').map(str::trim).filter(|option| !option.is_empty()).collect();
    if name.is_empty() {
        return Err("the name of a pass is missing".into());
    }
    if name == VERIFY.name {
        return match options.first() {
            None => Ok((Step::Function(FunctionStep::Verify), name.to_owned())),
            Some(option) => Err(format!("`{name}` has no option `{option}`")),
        };
    }
    let pass = Pass::parse(name, &options).map_err(explain)?;
    let name = pass.name();
    let step = match pass {
        Pass::Function(pass) => Step::Function(FunctionStep::BuiltIn(pass)),
        Pass::Module(pass) => Step::Module(pass),
    };
    let options =
        if options.is_empty() { String::new() } else { format!("<{}>", options.join(";")) };
    Ok((step, format!("{name}{options}")))
}

fn explain(error: ParsePassError) -> String {
    let ParsePassError::UnknownPass(name) = &error else { return error.to_string() };
    let known: Vec<&str> = Pipeline::known_passes().map(|pass| pass.name).collect();
    let distances = known.iter().map(|known| (strsim::damerau_levenshtein(name, known), known));
    match distances.min() {
        Some((typos, closest)) if typos <= closest.len().div_ceil(3) => {
            format!("{error}; did you mean `{closest}`?")
        }
        _ => format!("{error}; the passes are {}", known.join(", ")),
    }
}
