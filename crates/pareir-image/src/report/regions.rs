//! Reads how full each region of memory is, as lld and GNU ld print it:
//!
//! ```text
//! Memory region         Used Size  Region Size  %age Used
//!            FLASH:       40620 B       256 KB     15.50%
//! ```

use super::{Builds, Region, side_by_side};

pub(super) fn rows(builds: Builds<'_>) -> Vec<Region> {
    let rows = side_by_side(builds, |build| build.memory_usage.lines().filter_map(parse).collect());
    rows.into_iter().map(|((name, capacity), bytes)| Region { name, capacity, bytes }).collect()
}

/// A region's name and capacity, and what is used of it.
fn parse(line: &str) -> Option<((String, u64), u64)> {
    let (name, rest) = line.split_once(':')?;
    let mut words = rest.split_whitespace();
    // A linker takes a larger unit only for a whole number of them.
    let mut bytes = || {
        let count: u64 = words.next()?.parse().ok()?;
        let unit = words.next()?;
        Some(count << (10 * ["B", "KB", "MB", "GB"].iter().position(|&known| known == unit)?))
    };
    let used = bytes()?;
    Some(((name.trim().to_owned(), bytes()?), used))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn sizes_have_units() {
        assert_eq!(
            parse("   FLASH:   40620 B   256 KB   15.50%"),
            Some((("FLASH".into(), 262_144), 40_620))
        );
        assert_eq!(
            parse("     RAM:       0 GB    4 MB    0.00%"),
            Some((("RAM".into(), 4 << 20), 0))
        );
        assert_eq!(parse("Memory region         Used Size  Region Size  %age Used"), None);
        assert_eq!(parse("removing unused section a.o:(.text)"), None);
    }
}
