//! What can be wrong with a flag's name or with a list of settings.

use std::error::Error;
use std::fmt;

use crate::Flag;

/// A name that belongs to no flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownFlag {
    /// The name as it was given.
    pub name: String,
    /// The flag whose name is most like it.
    pub nearest: Flag,
}

impl UnknownFlag {
    pub(crate) fn new(name: &str) -> UnknownFlag {
        // Shared letter pairs, unlike edit distance, also find a flag from a part of its name.
        let wanted = name.to_ascii_lowercase();
        let likeness = |flag: Flag| strsim::sorensen_dice(&wanted, &flag.name().to_ascii_lowercase());
        let nearest = Flag::ALL.iter().copied().max_by(|&left, &right| likeness(left).total_cmp(&likeness(right)));
        UnknownFlag { name: name.to_owned(), nearest: nearest.expect("the flag table is not empty") }
    }
}

impl fmt::Display for UnknownFlag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "unknown flag '{}'; did you mean '{}'?", self.name, self.nearest)
    }
}

impl Error for UnknownFlag {}

/// Why [`Flags::apply`](crate::Flags::apply) refused a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListError {
    /// The list names a flag that does not exist.
    UnknownFlag(UnknownFlag),
    /// The list gives a flag a value other than `true` or `false`.
    InvalidValue {
        /// The flag.
        flag: Flag,
        /// The value as it was given.
        value: String,
    },
}

impl From<UnknownFlag> for ListError {
    fn from(error: UnknownFlag) -> ListError {
        ListError::UnknownFlag(error)
    }
}

impl fmt::Display for ListError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ListError::UnknownFlag(error) => error.fmt(formatter),
            ListError::InvalidValue { flag, value } => {
                write!(formatter, "invalid value '{value}' for flag '{flag}'; expected 'true' or 'false'")
            }
        }
    }
}

impl Error for ListError {}
