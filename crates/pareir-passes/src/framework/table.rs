//! The table of passes, and how a pipeline names them.

use std::fmt;

use super::{OptionInfo, Options, Pass, PassInfo};
use crate::{function, module};

/// In the order in which `--help` lists them.
pub const PASSES: &[&PassInfo] = &[
    &function::common_gep::INFO,
    &function::localize::INFO,
    &function::logical_sroa::INFO,
    &function::loop_idiom::INFO,
    &function::lower_atomics::INFO,
    &function::lower_structured::INFO,
    &function::mem2reg::INFO,
    &function::sroa::INFO,
    &function::tidy::INFO,
    &module::conventions::INFO,
    &module::drop_unwind_tables::INFO,
    &module::frame_pointers::INFO,
    &module::global_dce::INFO,
    &module::infer_attributes::INFO,
    &module::merge_constants::INFO,
    &module::merge_functions::INFO,
    &module::outline::INFO,
    &module::propagate_arguments::INFO,
    &module::simplify_globals::INFO,
];

#[derive(Clone, Debug)]
pub enum ParsePassError {
    UnknownPass(String),
    UnknownOption { pass: &'static str, known: &'static [OptionInfo], option: String },
}

impl Pass {
    /// `name` may be an alias. `options` are the words between `<` and `>`.
    pub fn parse(name: &str, options: &[&str]) -> Result<Self, ParsePassError> {
        let is_named = |info: &&&PassInfo| info.name == name || info.aliases.contains(&name);
        let Some(info) = PASSES.iter().find(is_named) else {
            return Err(ParsePassError::UnknownPass(name.to_owned()));
        };
        match Options::parse(info.options, options) {
            Ok(options) => Ok(info.configure(options)),
            Err(option) => Err(ParsePassError::UnknownOption {
                pass: info.name,
                known: info.options,
                option: option.to_owned(),
            }),
        }
    }
}

impl fmt::Display for ParsePassError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownPass(name) => write!(f, "unknown pass `{name}`"),
            Self::UnknownOption { pass, known, option } => {
                let known: Vec<&str> = known.iter().map(|known| known.name).collect();
                write!(f, "`{pass}` has no option `{option}`")?;
                if !known.is_empty() {
                    write!(f, "; it has {}, which `no-` turns off", known.join(", "))?;
                }
                Ok(())
            }
        }
    }
}

impl std::error::Error for ParsePassError {}
