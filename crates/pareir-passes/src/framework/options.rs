//! The switches that a pipeline can give a pass, as in `outline<no-cost;localize>`.

/// A switch that `NAME` turns on and `no-NAME` turns off.
#[derive(Debug)]
pub struct OptionInfo {
    pub name: &'static str,
    pub description: &'static str,
    is_on_by_default: bool,
}

impl OptionInfo {
    pub(crate) const fn on(name: &'static str, description: &'static str) -> Self {
        Self { name, description, is_on_by_default: true }
    }

    pub(crate) const fn off(name: &'static str, description: &'static str) -> Self {
        Self { name, description, is_on_by_default: false }
    }
}

/// The names of the options that are on, in the order in which the pass lists them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options(Vec<&'static str>);

impl Options {
    /// Where `words` contradict each other, the last one holds. Fails with a word that is unknown.
    pub(crate) fn parse<'a>(known: &[OptionInfo], words: &[&'a str]) -> Result<Self, &'a str> {
        let mut is_on: Vec<bool> = known.iter().map(|option| option.is_on_by_default).collect();
        for &word in words {
            let turned_off = word.strip_prefix("no-");
            let name = turned_off.unwrap_or(word);
            let position = known.iter().position(|option| option.name == name).ok_or(word)?;
            is_on[position] = turned_off.is_none();
        }
        let switches = known.iter().zip(is_on);
        Ok(Self(switches.filter(|&(_, is_on)| is_on).map(|(option, _)| option.name).collect()))
    }

    pub(crate) fn is_on(&self, option: &OptionInfo) -> bool {
        self.0.contains(&option.name)
    }
}
