//! Reads how full each region of memory is, as lld and GNU ld print it:
//!
//! ```text
//! Memory region         Used Size  Region Size  %age Used
//!            FLASH:       40620 B       256 KB     15.50%
//! ```

use super::{Build, Builds, Region, Sizes};

/// The regions are those of the result. The build before it may have been given more room.
pub(super) fn rows(builds: Builds<'_>) -> Vec<Region> {
    let regions = |build: &Build| Vec::from_iter(build.memory_usage.lines().filter_map(parse));
    let earlier = builds.before.map(regions).unwrap_or_default();
    let row = |((name, capacity), after): ((String, u64), u64)| {
        let before = earlier.iter().find(|((other, _), _)| *other == name).map(|&(_, used)| used);
        Region { name, capacity, bytes: Sizes { before, after } }
    };
    regions(builds.after).into_iter().map(row).collect()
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
