//! Finds what a row of the line table stands for in each copy of a shared function.
//!
//! The line table has the lines of the first copy, and a discriminator that picks a row of the
//! function's own table. An instruction that the back end made up or merged has no discriminator.

use pareir_origins::{Frame, Origins, Place, SHARED_MARK};

use super::explainer::Chain;

/// A chain for each copy. `own` is what the line table says.
pub(super) fn sources_of<'a>(origins: &'a Origins, own: &Chain<'_>) -> Vec<Chain<'a>> {
    let start = |copy: usize| origins.frames.chain(origins.copies[copy].start);
    let copies = 0..origins.copies.len();
    let Frame { line, column, discriminator, .. } = own[0];
    // A prologue has the function's first line, and no column.
    let may_be_prologue = line > 0 && column == 0 && discriminator == 0;
    if may_be_prologue && start(0).iter().any(|frame| frame.line == line) {
        return copies.map(start).collect();
    }

    let mut rows = match origins.row(discriminator) {
        Some(row) => vec![Row { places: row, skipped: 0 }],
        None => rows_ending_in(origins, own),
    };
    // LLVM can count a prologue to the inlined call beside it.
    if rows.is_empty() && may_be_prologue {
        rows = rows_ending_in(origins, &own[..1]);
    }
    let without_line = |copy| {
        let mut chain = start(copy);
        chain[0] = Frame { line: 0, column: 0, discriminator: 0, ..chain[0] };
        chain
    };
    copies
        .map(|copy| common_chain(origins, &rows, copy).unwrap_or_else(|| without_line(copy)))
        .collect()
}

struct Row<'a> {
    places: &'a [Option<Place>],
    /// How many of the first copy's innermost frames the instruction has lost.
    skipped: usize,
}

/// The rows in which the outer frames of the first copy have the lines of `own`. A merged
/// instruction keeps the frames that all its sources share.
fn rows_ending_in<'a>(origins: &'a Origins, own: &[Frame<'_>]) -> Vec<Row<'a>> {
    let fitting = origins.rows.iter().filter(|_| own[0].line > 0).filter_map(|places| {
        let chain = origins.frames.chain(places[0]?);
        let skipped = chain.len().checked_sub(own.len())?;
        let agree = |(depth, (recorded, found)): (usize, (&Frame<'_>, &Frame<'_>))| {
            let is_renamed = depth + 1 == own.len() || found.function.ends_with(SHARED_MARK);
            recorded.line == found.line && (is_renamed || recorded.function == found.function)
        };
        let fits = chain[skipped..].iter().zip(own).enumerate().all(agree);
        fits.then_some(Row { places, skipped })
    });
    fitting.collect()
}

/// The frames of one copy, if all of `rows` give it the same lines.
fn common_chain<'a>(origins: &'a Origins, rows: &[Row<'_>], copy: usize) -> Option<Chain<'a>> {
    let chain_in = |&Row { places, skipped }: &Row<'_>| {
        let mut chain = origins.frames.chain(places[copy]?);
        // Only a copy that was inlined as the first one was has frames that correspond.
        let corresponds = || Some(chain.len() == origins.frames.chain(places[0]?).len());
        (skipped == 0 || corresponds()?).then(|| chain.split_off(skipped))
    };
    let lines =
        |chain: &Chain<'a>| Vec::from_iter(chain.iter().map(|frame| (frame.function, frame.line)));
    let mut chains = rows.iter().map(chain_in);
    let first = chains.next()??;
    chains.all(|chain| chain.is_some_and(|chain| lines(&chain) == lines(&first))).then_some(first)
}

#[cfg(test)]
mod tests {
    use pareir_origins::{Frame, Origins, SourceCopy, discriminator_of};

    use super::sources_of;

    fn at(function: &str, line: u32, column: u32) -> Frame<'_> {
        Frame { function, line, column, ..Frame::default() }
    }

    #[test]
    fn an_instruction_with_no_discriminator_gets_the_lines_that_are_certain() {
        let mut origins = Origins::default();
        let mut place = |chain: &[Frame]| origins.frames.add(chain);
        let starts = [place(&[at("f", 10, 1)]), place(&[at("g", 20, 1)])];
        let mut row = |ours: u32, theirs: u32| {
            vec![
                place(&[at("inner", ours, 1), at("f", 11, 1)]),
                place(&[at("inner", theirs, 1), at("g", 21, 1)]),
            ]
        };
        origins.rows = vec![row(3, 5), row(3, 6), row(4, 7)];
        origins.copies = starts.map(|start| SourceCopy { start: start.unwrap() }).into();

        let lines = |own: &[Frame]| {
            let chains = sources_of(&origins, &own.to_vec());
            Vec::from_iter(
                chains.iter().map(|chain| Vec::from_iter(chain.iter().map(|frame| frame.line))),
            )
        };
        let marked = Frame { discriminator: discriminator_of(1), ..at("", 3, 1) };
        assert_eq!(lines(&[marked, at("", 11, 1)]), [[3, 11], [6, 21]]);
        assert_eq!(lines(&[at("inner", 4, 1), at("", 11, 1)]), [[4, 11], [7, 21]]);
        assert_eq!(lines(&[at("inner", 3, 1), at("", 11, 1)]), [vec![3, 11], vec![0]]);
        assert_eq!(lines(&[at("", 11, 0)]), [[11], [21]]);
        assert_eq!(lines(&[at("", 10, 0), at("", 11, 1)]), [[10], [20]]);
    }
}
