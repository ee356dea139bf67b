//! Finds where functions begin in C and C++ sources, by their layout alone.
//!
//! A site may be wrong, as in a macro or under `#if 0`. The editor then tries another.

/// A function whose body opens at the end of a line.
pub(super) struct Site<'a> {
    pub(super) function: &'a str,
    /// The index of the line that ends with the opening brace.
    pub(super) line: usize,
    pub(super) body_lines: usize,
}

pub(super) fn find(source: &str) -> Vec<Site<'_>> {
    let lines: Vec<_> = source.lines().map(str::trim_end).collect();
    let mut sites = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let header = match line.strip_suffix('{') {
            Some("") if index > 0 => lines[index - 1],
            Some(header) => header,
            None => continue,
        };
        let Some(function) = defined_name(header) else { continue };
        let mut body = lines[index + 1..].iter();
        if let Some(body_lines) = body.position(|line| line.starts_with('}')) {
            sites.push(Site { function, line: index, body_lines });
        }
    }
    sites
}

/// The name in a function's header, which is not indented and ends with its parameters.
fn defined_name(header: &str) -> Option<&str> {
    if !header.starts_with(is_in_name) || !header.trim_end().ends_with(')') {
        return None;
    }
    function_name(header)
}

/// The unqualified name in a header or a demangled symbol.
pub(super) fn function_name(text: &str) -> Option<&str> {
    let before_parameters = text.split('(').next()?;
    names(before_parameters).last()
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_name(letter)).filter(|name| !name.is_empty())
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_functions_in_both_brace_styles_and_nothing_else() {
        let source =
            "struct s {\n};\nint *one (int n) {\n  if (n) {\n  }\n}\nvoid A::two()\n{\n}\n";
        let sites = super::find(source);
        let found: Vec<_> =
            sites.iter().map(|site| (site.function, site.line, site.body_lines)).collect();
        assert_eq!(found, [("one", 2, 2), ("two", 7, 0)]);
    }
}
