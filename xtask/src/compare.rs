//! Comparisons that fail with the first difference.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, bail};

use crate::ir_text;

/// Takes two modules as one version of `opt` printed them.
pub(crate) fn same_module(expected: &str, actual: &str) -> Result<()> {
    same_lines(ir_text::significant_lines(expected), ir_text::significant_lines(actual))
}

pub(crate) fn same_lines<'a>(
    mut expected: impl Iterator<Item = &'a str>,
    mut actual: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let mut line = 1;
    loop {
        match (expected.next(), actual.next()) {
            (None, None) => return Ok(()),
            (expected, actual) if expected == actual => line += 1,
            (expected, actual) => {
                let [expected, actual] = [expected, actual].map(|line| line.unwrap_or("(the end)"));
                bail!("line {line} differs\nexpected: {expected:.400}\nactual:   {actual:.400}")
            }
        }
    }
}

/// Never holds a whole file, so that the benchmark's own memory stays small.
pub(crate) fn same_bytes(left: &Path, right: &Path) -> Result<()> {
    let mut left = BufReader::new(File::open(left)?);
    let mut right = BufReader::new(File::open(right)?);
    let mut offset = 0;
    loop {
        let left_bytes = left.fill_buf()?;
        let right_bytes = right.fill_buf()?;
        if left_bytes.is_empty() && right_bytes.is_empty() {
            return Ok(());
        }
        let length = left_bytes.len().min(right_bytes.len());
        if length == 0 || left_bytes[..length] != right_bytes[..length] {
            let common = left_bytes.iter().zip(right_bytes).take_while(|(a, b)| a == b).count();
            bail!("byte {} differs", offset + common);
        }
        left.consume(length);
        right.consume(length);
        offset += length;
    }
}

#[cfg(test)]
mod tests {
    use super::{Result, same_bytes, same_module};

    #[test]
    fn only_the_module_id_and_predecessor_comments_may_differ() {
        let module =
            "; ModuleID = 'a'\n@s = constant [12 x i8] c\": ; preds = \"\nb:   ; preds = %x\n";
        assert!(same_module(module, &module.replace("'a'", "'b'").replace("%x", "%y")).is_ok());
        assert!(same_module(module, &module.replace("= \"", "=!\"")).is_err());
        assert!(same_module(module, &format!("{module}c:\n")).is_err());
    }

    #[test]
    fn a_prefix_is_not_the_same_file() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let [short, long] = ["short", "long"].map(|name| dir.path().join(name));
        std::fs::write(&short, [7; 20_000])?;
        std::fs::write(&long, [7; 20_001])?;
        same_bytes(&long, &long)?;
        assert_eq!(same_bytes(&short, &long).unwrap_err().to_string(), "byte 20000 differs");
        Ok(())
    }
}
