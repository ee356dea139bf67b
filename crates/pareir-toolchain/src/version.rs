//! Reads a tool's version from its banner.

use std::ffi::OsStr;
use std::process::Command;

/// The major version that follows `marker` in `banner`.
pub(crate) fn version_after(marker: &str, banner: &[u8]) -> Option<u32> {
    let banner = String::from_utf8_lossy(banner);
    let (_, version) = banner.split_once(marker)?;
    let major = version.split('.').next()?;
    major.trim().parse().ok()
}

/// Runs `program flag` for its banner. `None` if it cannot be run, or is some other tool.
pub(crate) fn ask_version(program: &OsStr, flag: &str, marker: &str) -> Option<u32> {
    let answer = Command::new(program).arg(flag).output().ok()?;
    version_after(marker, &answer.stdout)
}

#[cfg(test)]
mod tests {
    use super::version_after;

    #[test]
    fn the_major_version_follows_the_marker() {
        assert_eq!(version_after("LLD ", b"Debian LLD 22.1.8 (compatible with GNU)"), Some(22));
        assert_eq!(version_after("LLVM version:", b"rustc 1.95\nLLVM version: 21.1\n"), Some(21));
        assert_eq!(version_after("LLD ", b"GNU ld 2.40"), None);
        assert_eq!(version_after("LLD ", b"LLD trunk"), None);
    }
}
