//! What a shared library offers to the dynamic linker.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::process;

/// Each symbol with its version, type, binding and visibility.
pub(super) type Exports = BTreeSet<String>;

pub(super) fn of(library: &Path) -> Result<Exports> {
    let sh = Shell::new()?;
    let readelf = Llvm::CURRENT.tool("llvm-readelf")?;
    let exports = parse(&process::run(cmd!(sh, "{readelf} --dyn-symbols {library}"))?);
    ensure!(!exports.is_empty(), "{} exports nothing", library.display());
    Ok(exports)
}

pub(super) fn ensure_same(plain: &Exports, ours: &Exports) -> Result<()> {
    let missing: Vec<_> = plain.difference(ours).collect();
    let new: Vec<_> = ours.difference(plain).collect();
    ensure!(plain == ours, "the exports {missing:#?} are missing, and {new:#?} are new");
    Ok(())
}

fn parse(listing: &str) -> Exports {
    let mut exports = Exports::new();
    for line in listing.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        if let [number, _, _, kind, binding, visibility, section, name] = words[..]
            && number != "Num:"
            && section != "UND"
        {
            exports.insert(format!("{name} {kind} {binding} {visibility}"));
        }
    }
    exports
}

#[cfg(test)]
mod tests {
    use super::{ensure_same, parse};

    #[test]
    fn versions_count_and_addresses_do_not() {
        let listing = "
   Num:    Value          Size Type    Bind   Vis       Ndx Name
     1: 0000000000000000     0 FUNC    GLOBAL DEFAULT   UND free@GLIBC_2.2.5
     2: 0000000000004010    52 FUNC    GLOBAL DEFAULT    14 crc32_z@@ZLIB_1.2.9";
        let exports = parse(listing);
        assert_eq!(Vec::from_iter(&exports), ["crc32_z@@ZLIB_1.2.9 FUNC GLOBAL DEFAULT"]);
        assert!(ensure_same(&exports, &parse(&listing.replace("4010", "3000"))).is_ok());
        assert!(ensure_same(&exports, &parse(&listing.replace("@@ZLIB_1.2.9", ""))).is_err());
    }
}
