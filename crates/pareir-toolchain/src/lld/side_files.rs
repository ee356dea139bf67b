//! Puts the real names back into what the last link prints and writes about its inputs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::{LinkJob, STUB_SUFFIX, scratch};

/// Options whose value is a text file that names inputs.
const REPORTS: &[&str] = &["Map", "why-extract", "print-archive-stats", "print-symbol-order"];

pub(super) struct RealNames {
    scratch_root: String,
    /// By the path of each scratch file.
    files: FxHashMap<Vec<u8>, RealFile>,
    /// The lengths that those paths have.
    lengths: Vec<usize>,
}

struct RealFile {
    name: String,
    /// Whether a file of that name exists, for a build to watch.
    is_input: bool,
}

impl RealNames {
    pub(super) fn new(scratch_root: &Path) -> Self {
        let scratch_root = scratch_root.display().to_string();
        Self { scratch_root, files: FxHashMap::default(), lengths: Vec::new() }
    }

    pub(super) fn add_object(&mut self, path: &Path, name: String) {
        self.add(path, RealFile { name, is_input: false });
    }

    pub(super) fn add_stub(&mut self, path: &Path, original: &str) {
        self.add(path, RealFile { name: original.to_owned(), is_input: true });
    }

    fn add(&mut self, path: &Path, file: RealFile) {
        let path = path.display().to_string().into_bytes();
        if !self.lengths.contains(&path.len()) {
            self.lengths.push(path.len());
        }
        self.files.insert(path, file);
    }

    pub(super) fn restore(&self, text: &[u8]) -> Vec<u8> {
        let with_real_files = replace_each(text, &self.scratch_root, |rest| {
            self.lengths.iter().find_map(|&length| {
                Some((length, self.files.get(rest.get(..length)?)?.name.as_str()))
            })
        });
        replace_each(&with_real_files, STUB_SUFFIX, |_| Some((STUB_SUFFIX.len(), "")))
    }

    pub(super) fn restore_side_files(&self, job: &LinkJob) -> Result<()> {
        let written = |option: &str| job.value(option).filter(|path| Path::new(path).is_file());
        for report in REPORTS.iter().filter_map(|option| written(option)) {
            scratch::write(report, &self.restore(&scratch::read(report)?))?;
        }
        if let Some(depfile) = written("dependency-file") {
            let rules = scratch::read(depfile)?;
            let rules = self.restore_dependencies(&String::from_utf8_lossy(&rules));
            scratch::write(depfile, rules.as_bytes())?;
        }
        Ok(())
    }

    /// lld writes one rule with a file to a line, and then an empty rule for each file.
    fn restore_dependencies(&self, rules: &str) -> String {
        let rule = rules.split("\n\n").next().unwrap_or_default().trim_end();
        let mut lines = rule.split(" \\\n ");
        let target = lines.next().unwrap_or_default();
        let escaped_files = self
            .files
            .iter()
            .map(|(path, file)| (escape(Path::new(&*String::from_utf8_lossy(path))), file));
        let escaped_files = FxHashMap::from_iter(escaped_files);

        let mut files = Vec::new();
        for line in lines {
            match escaped_files.get(line) {
                Some(file) => files.extend(file.is_input.then(|| escape(Path::new(&file.name)))),
                None => files.push(line.to_owned()),
            }
        }
        let prerequisites: String = files.iter().map(|file| format!(" \\\n {file}")).collect();
        let empty_rules: String = files.iter().map(|file| format!("\n{file}:\n")).collect();
        format!("{target}{prerequisites}\n{empty_rules}")
    }
}

/// Spells `path` as lld does in a depfile.
fn escape(path: &Path) -> String {
    let path: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
    path.display().to_string().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

/// `replacement` gets the text from each `needle` on, and says how much of it to replace by what.
fn replace_each<'a>(
    text: &[u8],
    needle: &str,
    replacement: impl Fn(&[u8]) -> Option<(usize, &'a str)>,
) -> Vec<u8> {
    let mut result = Vec::new();
    let mut copied = 0;
    for start in memmem::find_iter(text, needle) {
        if start >= copied
            && let Some((length, new)) = replacement(&text[start..])
        {
            result.extend_from_slice(&text[copied..start]);
            result.extend_from_slice(new.as_bytes());
            copied = start + length;
        }
    }
    result.extend_from_slice(&text[copied..]);
    result
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::RealNames;

    fn names() -> RealNames {
        let mut names = RealNames::new(Path::new("/t"));
        names.add_stub(Path::new("/t/1/0.o"), "./my main.o");
        names.add_stub(Path::new("/t/1/10.a"), "thin.a");
        names.add_object(Path::new("/t/2/a.lto.0.o"), "a.lto.0.o".into());
        names
    }

    #[test]
    fn messages_name_the_real_files_and_symbols() {
        let text = names().restore(b"/t/1/0.o /t/1/10.a(m.o) f.pareir-stub /t/2/a.lto.0.o: /top");
        assert_eq!(str::from_utf8(&text).unwrap(), "./my main.o thin.a(m.o) f a.lto.0.o: /top");
    }

    #[test]
    fn a_depfile_lists_the_real_files_alone() {
        let rules = "a: \\\n crt.o \\\n /t/1/0.o \\\n /t/1/10.a \\\n /t/2/a.lto.0.o\n\ncrt.o:\n";
        let expected = "a: \\\n crt.o \\\n my\\ main.o \\\n thin.a\n\
                        \ncrt.o:\n\nmy\\ main.o:\n\nthin.a:\n";
        assert_eq!(names().restore_dependencies(rules), expected);
    }
}
