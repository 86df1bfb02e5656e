//! A snapshot of every flag: one word, so that it is free to copy and to test.

use std::fmt;

use crate::{Flag, ListError, Preset, registry};

/// Whether each flag is on. The default is a [snapshot](Flags::snapshot) of the registry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags {
    bits: u64,
}

const _: () = assert!(Flag::ALL.len() <= u64::BITS as usize, "every flag needs a bit");

impl Flags {
    /// Every flag off.
    pub const NONE: Flags = Flags { bits: 0 };

    /// The defaults for a program that embeds Luwu.
    pub fn embedded() -> Flags {
        Flag::ALL.iter().copied().filter(|flag| flag.embedded_default()).collect()
    }

    /// The defaults of the `luwu` command.
    pub fn command_line() -> Flags {
        Flag::ALL.iter().copied().filter(|flag| flag.command_line_default()).collect()
    }

    /// A copy of the process-wide [`registry`], which later changes to the registry leave alone.
    pub fn snapshot() -> Flags {
        registry::snapshot()
    }

    /// Whether `flag` is on.
    #[inline]
    pub const fn is_on(self, flag: Flag) -> bool {
        self.bits & bit(flag) != 0
    }

    /// These flags, with `flag` turned on or off.
    #[must_use]
    pub const fn with(mut self, flag: Flag, on: bool) -> Flags {
        self.set(flag, on);
        self
    }

    /// Turns `flag` on or off.
    pub const fn set(&mut self, flag: Flag, on: bool) {
        self.bits = if on { self.bits | bit(flag) } else { self.bits & !bit(flag) };
    }

    /// These flags, with those of `preset` turned on too.
    #[must_use]
    pub fn with_preset(self, preset: Preset) -> Flags {
        self.enabled().chain(preset.flags()).collect()
    }

    /// The flags that are on, in the order of [`Flag::ALL`].
    pub fn enabled(self) -> impl Iterator<Item = Flag> {
        Flag::ALL.iter().copied().filter(move |&flag| self.is_on(flag))
    }

    /// Applies a comma-separated list of settings from left to right, as `--fflags` does. An error changes nothing.
    ///
    /// | Setting | Effect |
    /// |---|---|
    /// | `Name=true`, `Name` | turns a flag on |
    /// | `Name=false` | turns a flag off |
    /// | `true`, `false` | sets every flag but the `Lua*` and `Debug*` ones, which answer only to their names |
    ///
    /// `True` and `False` work too. Empty settings and white space around names and values are ignored.
    pub fn apply(&mut self, list: &str) -> Result<(), ListError> {
        let mut settings = list.split(',').map(str::trim).filter(|setting| !setting.is_empty());
        *self = settings.try_fold(*self, Flags::with_setting)?;
        Ok(())
    }

    fn with_setting(self, setting: &str) -> Result<Flags, ListError> {
        if let Some(on) = parse_boolean(setting) {
            let affected = Flag::ALL.iter().filter(|flag| flag.preset().is_some());
            return Ok(affected.fold(self, |flags, &flag| flags.with(flag, on)));
        }
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        let (flag, value) = (Flag::from_name(name.trim())?, value.trim());
        let on = parse_boolean(value).ok_or_else(|| ListError::InvalidValue { flag, value: value.to_owned() })?;
        Ok(self.with(flag, on))
    }
}

const fn bit(flag: Flag) -> u64 {
    1 << flag as u32
}

fn parse_boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" => Some(true),
        "false" | "False" => Some(false),
        _ => None,
    }
}

impl Default for Flags {
    fn default() -> Flags {
        Flags::snapshot()
    }
}

/// Exactly the given flags are on.
impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(enabled: I) -> Flags {
        enabled.into_iter().fold(Flags::NONE, |flags, flag| flags.with(flag, true))
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.enabled()).finish()
    }
}
