//! Just enough reading of IR to judge pareir without using pareir. All of it relies on the layout
//! that `opt -S` prints.

/// The lines of a module without the comments that say nothing about it: the name of its file and
/// the order of each block's predecessors.
pub(crate) fn significant_lines(module: &str) -> impl Iterator<Item = &str> {
    module.lines().filter(|line| !line.starts_with("; ModuleID")).map(without_predecessors)
}

fn without_predecessors(line: &str) -> &str {
    if line.starts_with([' ', '@', '!']) {
        return line;
    }
    match line.rsplit_once("; preds = ") {
        Some((label, _)) if label.trim_end().ends_with(':') => label.trim_end(),
        _ => line,
    }
}

pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    /// The function's text, from `define` to the closing brace.
    pub(crate) text: &'a str,
    /// Where the first instruction starts in the module.
    pub(crate) entry_offset: usize,
}

impl Function<'_> {
    /// Whether the text is the same, but for the numbers of metadata nodes and attribute groups,
    /// which shift when another function changes.
    pub(crate) fn has_same_text(&self, other: &Function<'_>) -> bool {
        self.text == other.text || unnumbered(self.text).eq(unnumbered(other.text))
    }
}

fn unnumbered(text: &str) -> impl Iterator<Item = &str> {
    let pieces = significant_lines(text).flat_map(|line| line.split(['!', '#']));
    pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()))
}

/// The functions that the module defines, in order.
pub(crate) fn functions(module: &str) -> Vec<Function<'_>> {
    let mut functions = Vec::new();
    let mut offset = 0;
    let mut start = None;
    let mut entry = None;
    for line in module.split_inclusive('\n') {
        if line.starts_with("define ") {
            start = Some(offset);
            entry = None;
        } else if line.starts_with(' ') {
            entry.get_or_insert(offset);
        } else if let ("}", Some(start), Some(entry_offset)) = (line.trim_end(), start, entry) {
            let text = &module[start..=offset];
            functions.push(Function { name: defined_name(text), text, entry_offset });
        }
        offset += line.len();
    }
    functions
}

fn defined_name(definition: &str) -> &str {
    let (_, rest) = definition.split_once('@').expect("a definition has a name");
    let (rest, end) = rest.strip_prefix('"').map_or((rest, '('), |quoted| (quoted, '"'));
    rest.split(end).next().unwrap_or(rest)
}

pub(crate) fn allocas(module: &str) -> usize {
    module.lines().filter(|line| line.starts_with("  %") && line.contains(" = alloca ")).count()
}

/// How many indices of `getelementptr` instructions are not constants.
pub(crate) fn variable_gep_indices(module: &str) -> usize {
    let is_integer_type = |word: &str| {
        word.trim_end_matches('>').strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    let instructions = module.lines().filter(|line| line.starts_with("  %"));
    let geps = instructions.filter_map(|line| line.split_once(" = getelementptr "));
    geps.flat_map(|(_, operands)| operands.split(' ').zip(operands.split(' ').skip(1)))
        .filter(|(ty, value)| is_integer_type(ty) && value.starts_with('%'))
        .count()
}

#[cfg(test)]
mod tests {
    use super::{functions, variable_gep_indices};

    const MODULE: &str = r#"
define void @plain(ptr %p, i64 %i, <2 x i64> %v) #0 {
entry:
  %a = getelementptr { i32, %T }, ptr %p, i64 %i, i32 1, i64 %i, !dbg !7
  %b = getelementptr i8, ptr %p, <2 x i64> %v
  %c = getelementptr i8, ptr %p, i64 8
  ret void
}

define void @"quoted(name)"() {
  ret void
}
"#;

    #[test]
    fn finds_functions_and_their_first_instructions() {
        let found = functions(MODULE);
        assert_eq!(
            found.iter().map(|function| function.name).collect::<Vec<_>>(),
            ["plain", "quoted(name)"]
        );
        assert!(MODULE[found[0].entry_offset..].starts_with("  %a ="));
        assert!(MODULE[found[1].entry_offset..].starts_with("  ret void"));
    }

    #[test]
    fn renumbering_is_not_a_change() {
        let same = |edited: &str| functions(MODULE)[0].has_same_text(&functions(edited)[0]);
        assert!(same(&MODULE.replace("!7", "!12").replace("#0", "#3")));
        assert!(!same(&MODULE.replace("i64 8", "i64 9")));
    }

    #[test]
    fn counts_only_variable_indices() {
        assert_eq!(variable_gep_indices(MODULE), 3);
    }
}
