//! The table of one shared function, and its form as annotations.

use serde::{Deserialize, Serialize};

use crate::{Frames, Place};

/// Holds the table as JSON, without its texts. The number is that of the format.
const TABLE_ANNOTATION: &str = "pareir.origins.1";
/// Holds one text. The linker keeps one copy of a string that many tables have.
const TEXT_ANNOTATION: &str = "pareir.text";
/// Names the function, for a table that does not stand with the function's own description.
pub const SYMBOL_ANNOTATION: &str = "pareir.symbol";

/// LLVM takes a discriminator whose lowest bits are all set for a probe of a profiler.
const DISCRIMINATOR_STEP: u32 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Origins {
    pub frames: Frames,
    pub copies: Vec<SourceCopy>,
    /// For each copy, where the instructions of one discriminator were.
    pub rows: Vec<Vec<Option<Place>>>,
}

/// One piece of source that the shared code stands for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SourceCopy {
    /// Where it begins. A call that runs this copy has these frames as its innermost ones.
    pub start: Place,
}

/// The discriminator for the row or the call with this number. It is never zero.
pub fn discriminator_of(number: usize) -> u32 {
    (number as u32 + 1) * DISCRIMINATOR_STEP
}

/// Whether the annotation `name` is a part of a table.
pub fn is_annotation(name: &str) -> bool {
    [TABLE_ANNOTATION, TEXT_ANNOTATION].contains(&name)
}

impl Origins {
    pub fn row(&self, discriminator: u32) -> Option<&[Option<Place>]> {
        let number = (discriminator / DISCRIMINATOR_STEP).checked_sub(1)?;
        Some(self.rows.get(number as usize)?)
    }

    /// Each annotation's name and value.
    pub fn to_annotations(&self) -> Vec<(&'static str, String)> {
        let numbers = Self {
            frames: self.frames.without_texts(),
            copies: self.copies.clone(),
            rows: self.rows.clone(),
        };
        let table = serde_json::to_string(&numbers).expect("it has no map");
        let texts = self.frames.texts.iter().map(|text| (TEXT_ANNOTATION, text.clone()));
        [(TABLE_ANNOTATION, table)].into_iter().chain(texts).collect()
    }

    /// `None` unless `annotations` hold a sound table. Those of other tools may be among them.
    pub fn from_annotations(annotations: &[(impl AsRef<str>, impl AsRef<str>)]) -> Option<Self> {
        let values = |wanted: &'static str| {
            let named = annotations.iter().filter(move |(name, _)| name.as_ref() == wanted);
            named.map(|(_, value)| value.as_ref())
        };
        let mut origins: Self = serde_json::from_str(values(TABLE_ANNOTATION).next()?).ok()?;
        origins.frames.texts = values(TEXT_ANNOTATION).map(str::to_owned).collect();
        origins.is_sound().then_some(origins)
    }

    /// Whether a table that was read from a file can be used without a panic.
    pub fn is_sound(&self) -> bool {
        let starts = self.copies.iter().map(|copy| copy.start);
        let cells = self.rows.iter().flatten().flatten().copied();
        !self.copies.is_empty()
            && self.rows.iter().all(|row| row.len() == self.copies.len())
            && self.frames.are_sound(starts.chain(cells))
    }
}

#[cfg(test)]
mod tests {
    use super::{Origins, SourceCopy, discriminator_of};
    use crate::Frame;

    /// As the first release that had them wrote them. Programs keep them for years.
    const FORMAT_1: [(&str, &str); 5] = [
        (
            "pareir.origins.1",
            r#"{"frames":{"texts":[],"frames":[[[0,0,1,2],[9,3,0],null],[[3,3,1,2],[4,0,0],0]]},"copies":[{"start":0}],"rows":[[1]]}"#,
        ),
        ("pareir.text", "outer"),
        ("pareir.text", ""),
        ("pareir.text", "a.c"),
        ("pareir.text", "inner"),
    ];

    fn chain() -> [Frame<'static>; 2] {
        let frame = |name, line, column| Frame {
            function: name,
            name,
            file: "a.c",
            line,
            column,
            ..Frame::default()
        };
        [frame("inner", 4, 0), frame("outer", 9, 3)]
    }

    #[test]
    fn format_1_is_written_and_read() {
        let mut origins = Origins::default();
        origins.rows.push(vec![origins.frames.add(&chain())]);
        origins.copies.push(SourceCopy { start: origins.frames.add(&chain()[1..]).unwrap() });
        assert_eq!(origins.to_annotations(), FORMAT_1.map(|(name, value)| (name, value.into())));

        let read = Origins::from_annotations(&FORMAT_1).unwrap();
        assert_eq!(read.frames.chain(read.row(discriminator_of(0)).unwrap()[0].unwrap()), chain());
        assert!(read.row(0).is_none() && read.row(discriminator_of(1)).is_none());
    }

    #[test]
    fn a_damaged_table_is_refused() {
        assert!(Origins::from_annotations(&FORMAT_1[..4]).is_none());
        for (sound, damaged) in [("null", "1"), ("[[1]]", "[[2]]"), ("[[1]]", "[[1,1]]")] {
            let annotations = FORMAT_1.map(|(name, value)| (name, value.replace(sound, damaged)));
            assert!(Origins::from_annotations(&annotations).is_none(), "{damaged}");
        }
    }
}
