//! Gives a link more room in the regions of memory that it has overflowed. lld has no option for it.
//!
//! ```text
//! FLASH : ORIGIN = 0, LENGTH = 64K
//!     =>  FLASH : ORIGIN = 0, LENGTH = 0x4000000 pareir_FLASH : ORIGIN = 0, LENGTH = 64K
//! ```
//!
//! A new region takes the old length, so nothing has to find out where that expression ends.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::scratch;
use super::script::{Script, tokens};
use crate::command::ToolCommand;

const ROOM: &str = "0x4000000";

/// `command` with copies of its `scripts`, in which each region that `errors` quote is larger.
pub(super) fn with_room(
    command: &ToolCommand,
    scripts: &[Script],
    errors: &str,
    folder: &Path,
) -> Result<ToolCommand> {
    let copy_of = |name: &str| {
        let position = scripts.iter().position(|script| script.name == name)?;
        Some(folder.join(format!("{position}.ld")))
    };
    for script in scripts {
        let text = String::from_utf8_lossy(&scratch::read(&script.path)?).into_owned();
        let copy = copy_of(&script.name).expect("it is one of them");
        scratch::write(copy, edit(&text, errors, copy_of).as_bytes())?;
    }
    let replace = |word: &OsString| {
        let copy = |prefix: &str| {
            Some(format!("{prefix}{}", copy_of(word.to_str()?.strip_prefix(prefix)?)?.display()))
        };
        ["", "-T", "--script="]
            .into_iter()
            .find_map(copy)
            .map_or_else(|| word.clone(), OsString::from)
    };
    Ok(ToolCommand {
        program: command.program.clone(),
        arguments: command.arguments.iter().map(replace).collect(),
    })
}

fn edit(script: &str, errors: &str, copy_of: impl Fn(&str) -> Option<PathBuf>) -> String {
    let mut edited = String::new();
    let mut copied = 0;
    let mut replace = |old: &str, new: &str| {
        let start = old.as_ptr().addr() - script.as_ptr().addr();
        edited.extend([&script[copied..start], new]);
        copied = start + old.len();
    };
    let mut is_in_memory = false;
    let mut overflowed = None;
    let mut previous = "";
    for token in tokens(script) {
        let word = token.split([':', '=']).next().unwrap_or_default();
        match word {
            _ if previous == "INCLUDE" => {
                copy_of(token).iter().for_each(|copy| replace(token, &copy.to_string_lossy()))
            }
            "MEMORY" | "}" => is_in_memory = word == "MEMORY",
            "LENGTH" | "len" | "l" if previous == "," => {
                if let Some(region) = overflowed.take() {
                    replace(word, &format!("LENGTH = {ROOM} pareir_{region} : ORIGIN = 0, LENGTH"));
                }
            }
            // In `ORIGIN(FLASH)`, the region is only mentioned.
            _ if is_in_memory && previous != "(" && !word.is_empty() && is_quoted(word, errors) => {
                overflowed = Some(word)
            }
            _ => {}
        }
        previous = token;
    }
    edited + &script[copied..]
}

/// lld and GNU ld differ in their first quote.
fn is_quoted(region: &str, errors: &str) -> bool {
    ['\'', '`'].iter().any(|quote| errors.contains(&format!("region {quote}{region}'")))
}

#[cfg(test)]
mod tests {
    use super::edit;

    #[test]
    fn only_a_region_that_overflowed_grows() {
        let script = "INCLUDE more.x MEMORY { FLASH(rx): org=0, len=DEFINED(a) ? a : 4K \
                      RAM : ORIGIN = ORIGIN(FLASH) + LENGTH(FLASH), LENGTH = 1K } > FLASH";
        let expected = "INCLUDE /0.ld MEMORY { FLASH(rx): org=0, \
                        LENGTH = 0x4000000 pareir_FLASH : ORIGIN = 0, LENGTH=DEFINED(a) ? a : 4K \
                        RAM : ORIGIN = ORIGIN(FLASH) + LENGTH(FLASH), LENGTH = 1K } > FLASH";
        assert_eq!(
            edit(script, "will not fit in region 'FLASH'", |_| Some("/0.ld".into())),
            expected
        );
    }
}
