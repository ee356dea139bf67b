//! The source lines that a module has code for, read from its text without pareir.

use std::collections::{BTreeSet, HashMap};

use super::{Line, line_in};

pub(super) struct SourceLines {
    lines: BTreeSet<Line>,
    /// The lines at which each function is called.
    calls: HashMap<String, BTreeSet<Line>>,
}

impl SourceLines {
    pub(super) fn read(module: &str) -> Self {
        let nodes = HashMap::<&str, &str>::from_iter(
            module.lines().filter_map(|line| line.split_once(" = ")),
        );
        let line_of = |node: &str, key: &str| {
            let scope = if node.contains("!DISubprogram(") {
                node
            } else {
                nodes.get(field(node, "scope")?)?
            };
            let file = field(nodes.get(field(scope, "file")?)?, "filename")?;
            Some(line_in(file.trim_matches('"'), field(node, key)?.parse().ok()?))
        };
        let mut this = Self { lines: BTreeSet::new(), calls: HashMap::new() };
        for node in nodes.values() {
            this.lines
                .extend(node.contains("!DILocation(").then(|| line_of(node, "line")).flatten());
            this.lines.extend(
                node.contains("!DISubprogram(").then(|| line_of(node, "scopeLine")).flatten(),
            );
        }
        // An `invoke` has its location on a second line.
        let joined = module.replace("\n          to label", " to label");
        for code in joined.lines().filter(|line| line.starts_with(' ')) {
            let location =
                code.split_once("!dbg ").and_then(|(_, rest)| nodes.get(rest.split(',').next()?));
            let callee = code
                .split_once("call ")
                .or_else(|| code.split_once("invoke "))
                .and_then(|(_, rest)| rest.split_once('@')?.1.split('(').next());
            if let Some((line, callee)) =
                location.and_then(|node| line_of(node, "line")).zip(callee)
            {
                this.calls.entry(callee.trim_matches('"').to_owned()).or_default().insert(line);
            }
        }
        this
    }

    pub(super) fn has(&self, line: &Line) -> bool {
        self.lines.contains(line)
    }

    pub(super) fn is_called(&self, function: &str) -> bool {
        self.calls.contains_key(function)
    }

    pub(super) fn has_call(&self, line: &Line, function: &str) -> bool {
        self.calls[function].contains(line)
    }
}

fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    let start = [' ', '('].iter().find_map(|before| node.find(&format!("{before}{key}: ")))?;
    node[start + key.len() + 3..].split([',', ')']).next()
}
