//! Random changes to the text of a function, of the kinds that a faulty pass would make.

use std::ops::Range;

use fastrand::Rng;

use crate::ir_text;

/// The lines of a body: labels and whole instructions.
type Lines = Vec<String>;

/// Gives `None` if it found no place to apply.
type Mutation = fn(&mut Lines, &mut Rng) -> Option<()>;

const MUTATIONS: &[Mutation] = &[
    swap_lines,
    move_line,
    delete_line,
    copy_instruction,
    replace_value,
    replace_value,
    replace_label,
    replace_label,
    replace_with_constant,
    replace_word,
    replace_word,
    change_phi,
    replace_terminator,
];

/// Each word can be replaced by another of its row.
const RELATED_WORDS: &[&str] = &[
    "i1 i8 i32 i64 double",
    "add sub mul shl lshr ashr and or xor udiv fadd fmul",
    "trunc zext sext bitcast ptrtoint inttoptr sitofp fptosi fpext",
    "icmp fcmp",
    "nsw exact",
    "unordered monotonic acquire release acq_rel seq_cst",
    "0 1 2 3 4 -1 300",
    "true false",
];

/// `module` with one change in its first function.
pub(super) fn apply(module: &str, rng: &mut Rng) -> String {
    let function = ir_text::functions(module)[0].text;
    let (header, body) = function.split_once('\n').expect("a definition has several lines");
    let original = logical_lines(body.trim_end_matches('}'));
    loop {
        let mut lines = original.clone();
        let mutation = MUTATIONS[rng.usize(..MUTATIONS.len())];
        if mutation(&mut lines, rng).is_some() && lines != original {
            return module.replacen(function, &format!("{header}\n{}\n}}", lines.join("\n")), 1);
        }
    }
}

fn logical_lines(body: &str) -> Lines {
    let mut lines = Lines::new();
    for line in ir_text::significant_lines(body).filter(|line| !line.is_empty()) {
        let continues = line.starts_with("  ]") || (line.starts_with("    ") && !is_record(line));
        match lines.last_mut() {
            Some(last) if continues => *last += line,
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn is_record(line: &str) -> bool {
    line.starts_with("    #")
}

fn is_label(line: &str) -> bool {
    !line.starts_with(' ')
}

fn pick_line(lines: &Lines, rng: &mut Rng, fits: impl Fn(usize) -> bool) -> Option<usize> {
    rng.choice((0..lines.len()).filter(|&at| fits(at)).collect::<Vec<_>>())
}

fn is_terminator(lines: &Lines, at: usize) -> bool {
    lines.get(at + 1).is_none_or(|next| is_label(next))
}

/// Mostly an instruction inside a block: most changes to other lines are mere syntax errors.
fn pick_instruction(lines: &Lines, rng: &mut Rng) -> Option<usize> {
    let any = rng.u8(..10) == 0;
    pick_line(lines, rng, |at| any || !(is_label(&lines[at]) || is_terminator(lines, at)))
}

fn pick_gap(lines: &Lines, rng: &mut Rng) -> Option<usize> {
    pick_line(lines, rng, |at| !is_label(&lines[at]))
}

fn swap_lines(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let first = pick_instruction(lines, rng)?;
    let second = if rng.bool() { first.checked_sub(1)? } else { pick_instruction(lines, rng)? };
    lines.swap(first, second);
    Some(())
}

fn move_line(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let line = lines.remove(pick_instruction(lines, rng)?);
    lines.insert(pick_gap(lines, rng)?, line);
    Some(())
}

fn delete_line(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    lines.remove(pick_instruction(lines, rng)?);
    Some(())
}

fn copy_instruction(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let line = &lines[pick_instruction(lines, rng)?];
    let copy = match line.split_once(" = ") {
        Some((_, operation)) if line.starts_with("  %") => format!("  %the.copy = {operation}"),
        _ => line.clone(),
    };
    lines.insert(pick_gap(lines, rng)?, copy);
    Some(())
}

fn replace_terminator(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let [at, model] = [(); 2].map(|()| pick_line(lines, rng, |at| is_terminator(lines, at)));
    lines[at?] = if rng.bool() { "  unreachable".to_owned() } else { lines[model?].clone() };
    Some(())
}

fn change_phi(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let at = pick_line(lines, rng, |at| lines[at].contains(" = phi "))?;
    let (head, rest) = lines[at].split_once("[ ")?;
    let (list, tail) = rest.rsplit_once(" ]")?;
    let mut entries: Vec<_> =
        list.split(" ], [ ").map(|entry| entry.rsplit_once(", ")).collect::<Option<_>>()?;
    let [first, second] = [(); 2].map(|()| rng.usize(..entries.len()));
    match rng.u8(..5) {
        0 if entries.len() > 1 => _ = entries.remove(first),
        1 => entries.push(entries[first]),
        2 => entries.swap(first, second),
        3 => entries[first].0 = entries[second].0,
        _ => entries[first].1 = entries[second].1,
    }
    let entries: Vec<_> =
        entries.iter().map(|(value, from)| format!("[ {value}, {from} ]")).collect();
    lines[at] = format!("{head}{}{tail}", entries.join(", "));
    Some(())
}

/// A word of an instruction, other than the name of its result.
struct Word {
    line: usize,
    span: Range<usize>,
    text: String,
    previous: String,
}

fn words(lines: &Lines) -> Vec<Word> {
    let mut words = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !is_label(line)) {
        let mut start = 0;
        let mut is_quoted = false;
        let mut previous = "";
        for (end, character) in line.char_indices().chain([(line.len(), ' ')]) {
            is_quoted ^= character == '"';
            if is_quoted || !" ,()[]<>{}".contains(character) {
                continue;
            }
            let text = &line[start..end];
            if !text.is_empty() && !line[end..].starts_with(" = ") {
                let span = start..end;
                let before = std::mem::replace(&mut previous, text);
                words.push(Word { line: at, span, text: text.into(), previous: before.into() });
            }
            start = end + 1;
        }
    }
    words
}

fn replace(lines: &mut Lines, word: &Word, replacement: &str) -> Option<()> {
    lines[word.line].replace_range(word.span.clone(), replacement);
    Some(())
}

fn pick_word<'a>(
    words: &'a [Word],
    rng: &mut Rng,
    fits: impl Fn(&Word) -> bool,
) -> Option<&'a Word> {
    rng.choice(words.iter().filter(|word| fits(word)).collect::<Vec<_>>())
}

fn follows_value_type(word: &Word) -> bool {
    let ty = word.previous.as_str();
    let is_int = ty.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    word.text.starts_with('%') && (is_int || ty.ends_with('*') || ["ptr", "double"].contains(&ty))
}

/// Replaces any use of a name that is somewhere written with its type by another of that type.
fn replace_name(lines: &mut Lines, rng: &mut Rng, is_typed: fn(&Word) -> bool) -> Option<()> {
    let words = words(lines);
    let old = pick_word(&words, rng, is_typed)?;
    let new = pick_word(&words, rng, |word| is_typed(word) && word.previous == old.previous)?;
    replace(lines, pick_word(&words, rng, |word| word.text == old.text)?, &new.text)
}

fn replace_value(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    replace_name(lines, rng, follows_value_type)
}

fn replace_label(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    replace_name(lines, rng, |word| word.previous == "label")
}

fn replace_with_constant(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let words = words(lines);
    let constant = rng.choice(["poison", "undef", "zeroinitializer", "null", "1"])?;
    replace(lines, pick_word(&words, rng, follows_value_type)?, constant)
}

fn replace_word(lines: &mut Lines, rng: &mut Rng) -> Option<()> {
    let words = words(lines);
    let row: Vec<_> = rng.choice(RELATED_WORDS)?.split(' ').collect();
    let word = pick_word(&words, rng, |word| row.contains(&word.text.as_str()))?;
    replace(lines, word, rng.choice(&row)?)
}
