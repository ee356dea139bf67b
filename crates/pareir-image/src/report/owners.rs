//! Says which crate, file or library a symbol comes from.

use std::path::Path;

use pareir_origins::crate_of;
use rustc_hash::FxHashMap;

use crate::image::is_outlined;

const SHARED: &str = "[shared code]";
const UNKNOWN: &str = "[other symbols]";

#[derive(Debug, Default)]
pub struct Owners {
    files: FxHashMap<String, String>,
}

impl Owners {
    /// The first file that is added for a symbol counts.
    pub fn add(&mut self, symbol: &str, file: &str) {
        self.files.entry(symbol.to_owned()).or_insert_with(|| file.to_owned());
    }

    /// Adds the symbols of objects and libraries from a map of lld's, whose lines end like these:
    ///
    /// ```text
    /// 1c4  1c4  2a  4          /usr/lib/libc.a(memcpy.o):(.text)
    /// 1c5  1c5  2a  1                  memcpy
    /// ```
    pub fn add_linker_map(&mut self, map: &str) {
        let mut file = None;
        for line in map.lines() {
            let is_number =
                |word: &&str| word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
            let last_word = line.split_whitespace().next_back().unwrap_or_default();
            match line.rsplit_once(":(") {
                Some((start, _)) => {
                    let path =
                        Vec::from_iter(start.split_whitespace().skip_while(is_number)).join(" ");
                    let library = path.split_once('(').map_or(&*path, |(archive, _)| archive);
                    let name =
                        Path::new(library).file_name().map(|name| name.display().to_string());
                    file = name.filter(|name| !name.starts_with('<') && !name.contains(".lto."));
                }
                None => file.iter().for_each(|file| self.add(last_word, file)),
            }
        }
    }

    pub(super) fn group_of(&self, symbol: &str) -> String {
        if is_outlined(symbol) {
            return SHARED.to_owned();
        }
        // Passes add suffixes such as `.shared` and `.1`.
        let mut stems = std::iter::successors(Some(symbol), |name| Some(name.rsplit_once('.')?.0));
        let file = || stems.find_map(|stem| self.files.get(stem)).cloned();
        crate_of(symbol).or_else(file).unwrap_or_else(|| UNKNOWN.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::Owners;

    #[test]
    fn a_symbol_goes_with_its_file_or_its_library() {
        let mut owners = Owners::default();
        owners.add("parse", "src/parse.c");
        owners.add_linker_map(
            "1c4 1c4 2a 4    /usr/my libs/libc.a(memcpy.o):(.text)
             1c5 1c5 2a 1            memcpy
             200 200 10 4    app.lto.0.o:(.text.made_up)
             200 200 10 1            made_up",
        );
        let groups = ["parse.shared.1", "memcpy", "made_up", "outlined.1f"]
            .map(|name| owners.group_of(name));
        assert_eq!(groups, ["src/parse.c", "libc.a", "[other symbols]", "[shared code]"]);
    }
}
