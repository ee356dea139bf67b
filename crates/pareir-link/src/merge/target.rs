//! The target, the dialect and the assembly of the merged module.

use pareir_ir::{Architecture, Assembly, Context, Module, Name, TargetData};

use super::Input;

/// A module with no symbols yet.
pub(super) fn header(
    cx: &Context,
    inputs: &[Input],
    typed_pointers: bool,
    warnings: &mut Vec<String>,
) -> Module {
    let mut target = TargetData::generic(typed_pointers);
    if let Some(source) = choose_triple(cx, inputs, warnings) {
        target.triple_text = source.triple_text;
        target.triple = source.triple;
        target.layout = source.layout.clone();
    }
    if let Some(source) = choose_layout(cx, inputs, warnings) {
        target.layout_text = source.layout_text;
        target.layout = source.layout.clone();
    }

    let mut merged = Module::new(cx.intern(&target));
    let producers: Option<Vec<Name>> = inputs.iter().map(|input| input.module.producer).collect();
    merged.producer =
        producers.and_then(|all| all.into_iter().max_by_key(|&name| numbers(&cx.text(name))));
    for Input { module, .. } in inputs {
        merged.dialect = merged.dialect.max(module.dialect);
        for (position, assembly) in module.assembly.iter().enumerate() {
            let preamble = if position == 0 { preamble(cx, module) } else { &[] };
            let preamble = preamble.iter().map(|line| cx.name(line));
            let lines = preamble.chain(assembly.lines.iter().copied()).collect();
            merged.append_assembly(Assembly { properties: assembly.properties.clone(), lines });
        }
    }
    merged
}

/// Arm and Thumb code can share a module, so each input's assembly says which it is.
fn preamble(cx: &Context, module: &Module) -> &'static [&'static str] {
    let target = &cx[module.target];
    match (target.triple.architecture, target.triple_text) {
        (Architecture::Arm(_), Some(triple)) if cx[triple].starts_with(b"thumb") => {
            &[".text", ".balign 2", ".thumb"]
        }
        (Architecture::Arm(_), _) => &[".text", ".balign 4", ".arm"],
        _ => &[],
    }
}

/// The first triple. On Apple's systems, the one with the newest version.
fn choose_triple<'a>(
    cx: &'a Context,
    inputs: &[Input],
    warnings: &mut Vec<String>,
) -> Option<&'a TargetData> {
    let mut stated = inputs.iter().filter_map(|input| {
        let triple = cx.text(cx[input.module.target].triple_text?);
        (!triple.is_empty()).then_some((input, triple))
    });
    let (mut chosen, mut chosen_triple) = stated.next()?;
    for (input, triple) in stated {
        if triple == chosen_triple {
            continue;
        }
        if essentials(&triple) != essentials(&chosen_triple) {
            warnings.push(format!(
                "the target triples differ: {} has `{chosen_triple}` and {} has `{triple}`",
                chosen.name, input.name,
            ));
        }
        let version = |triple: &str| numbers(triple.split('-').nth(2).unwrap_or_default());
        if triple.contains("-apple-") && version(&triple) > version(&chosen_triple) {
            (chosen, chosen_triple) = (input, triple);
        }
    }
    Some(&cx[chosen.module.target])
}

/// The parts of a triple in which modules must agree: not versions, and not Arm against Thumb.
fn essentials(triple: &str) -> Vec<String> {
    let mut parts = triple.split('-');
    let processor = parts.next().unwrap_or_default().replacen("thumb", "arm", 1);
    let is_version = |letter: char| letter.is_ascii_digit() || letter == '.';
    let others = parts.map(|part| part.trim_end_matches(is_version).to_owned());
    [processor].into_iter().chain(others.filter(|part| part != "unknown")).collect()
}

/// The first layout. A newer LLVM adds to a target's layout, and upgrades older modules to it.
fn choose_layout<'a>(
    cx: &'a Context,
    inputs: &[Input],
    warnings: &mut Vec<String>,
) -> Option<&'a TargetData> {
    let text = |input: &Input| {
        cx[input.module.target].layout_text.map(|text| cx.text(text)).unwrap_or_default()
    };
    let mut rest = inputs.iter().skip_while(|input| text(input).is_empty());
    let mut chosen = rest.next()?;
    for input in rest {
        let old = &cx[chosen.module.target];
        let new = &cx[input.module.target];
        if old.layout == new.layout {
            continue;
        }
        if old.triple == new.triple && is_upgrade(&text(chosen), &text(input)) {
            chosen = input;
        } else if old.triple != new.triple || !is_upgrade(&text(input), &text(chosen)) {
            warnings.push(format!(
                "the data layouts differ: {} has `{}` and {} has `{}`",
                chosen.name,
                text(chosen),
                input.name,
                text(input),
            ));
        }
    }
    Some(&cx[chosen.module.target])
}

/// Whether `new` is `old` with some of what LLVM has added to layouts over time.
fn is_upgrade(old: &str, new: &str) -> bool {
    const ADDITIONS: [&str; 5] = ["i128:128", "p270:32:32", "p271:32:32", "p272:64:64", "Fn32"];
    let is_added = |part: &&str| ADDITIONS.contains(part) && !old.contains(part);
    new.split('-').filter(|part| !is_added(part)).eq(old.split('-'))
}

/// The numbers in a text such as `LLVM19.1.7`.
fn numbers(text: &str) -> Vec<u32> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|part| part.parse().ok())
        .collect()
}
