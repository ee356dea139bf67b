//! Places in the source, each stored once.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A position in one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame<'a> {
    /// The mangled name, if the function has one.
    pub function: &'a str,
    /// The name without a path. Debug information of lines alone has no other.
    pub name: &'a str,
    pub directory: &'a str,
    pub file: &'a str,
    /// Zero if it is not known.
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
}

/// A frame, and the frames of the calls at which its function was inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place(u32);

/// The numbers of a frame's four texts, its three numbers, and the call at which it was inlined.
type StoredFrame = ([u32; 4], [u32; 3], Option<Place>);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Frames {
    pub(crate) texts: Vec<String>,
    frames: Vec<StoredFrame>,
    #[serde(skip)]
    text_numbers: FxHashMap<String, u32>,
    #[serde(skip)]
    places: FxHashMap<StoredFrame, Place>,
}

impl Frames {
    /// `chain` starts with the innermost frame. `None` if it is empty.
    pub fn add(&mut self, chain: &[Frame<'_>]) -> Option<Place> {
        let mut caller = None;
        for frame in chain.iter().rev() {
            let texts = [frame.function, frame.name, frame.directory, frame.file];
            let numbers = [frame.line, frame.column, frame.discriminator];
            let stored = (texts.map(|text| self.add_text(text)), numbers, caller);
            caller = Some(*self.places.entry(stored).or_insert_with(|| {
                self.frames.push(stored);
                Place(self.frames.len() as u32 - 1)
            }));
        }
        caller
    }

    /// The frames of `place`, from the innermost outwards. There is at least one.
    pub fn chain(&self, place: Place) -> Vec<Frame<'_>> {
        let stored = |place: Place| &self.frames[place.0 as usize];
        let chain = std::iter::successors(Some(stored(place)), |(.., caller)| caller.map(stored));
        let frames = chain.map(|&(texts, [line, column, discriminator], _)| {
            let [function, name, directory, file] =
                texts.map(|number| self.texts[number as usize].as_str());
            Frame { function, name, directory, file, line, column, discriminator }
        });
        frames.collect()
    }

    /// Whether frames that were read from a file have all of `places`, and lead nowhere else.
    pub fn are_sound(&self, places: impl IntoIterator<Item = Place>) -> bool {
        let is_sound = |(position, (texts, _, caller)): (usize, &StoredFrame)| {
            texts.iter().all(|&number| (number as usize) < self.texts.len())
                && caller.is_none_or(|caller| (caller.0 as usize) < position)
        };
        self.frames.iter().enumerate().all(is_sound)
            && places.into_iter().all(|place| (place.0 as usize) < self.frames.len())
    }

    /// The same frames, for [`Self::texts`] to be stored elsewhere.
    pub(crate) fn without_texts(&self) -> Self {
        Self { frames: self.frames.clone(), ..Self::default() }
    }

    fn add_text(&mut self, text: &str) -> u32 {
        if let Some(&number) = self.text_numbers.get(text) {
            return number;
        }
        let number = self.texts.len() as u32;
        self.texts.push(text.to_owned());
        self.text_numbers.insert(text.to_owned(), number);
        number
    }
}
