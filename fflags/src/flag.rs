//! The flag table. One row per flag yields the enum, its name, its description, its defaults and its preset.

use std::fmt;
use std::str::FromStr;

use crate::UnknownFlag;

/// A named group of flags that a host turns on together. Each preset includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Preset {
    /// Small, settled additions.
    Recommended,
    /// Every extension of the language and its libraries.
    New,
}

impl Preset {
    /// Every preset, from the smallest to the largest.
    pub const ALL: &[Preset] = &[Preset::Recommended, Preset::New];

    /// The name by which a host asks for the preset.
    pub const fn name(self) -> &'static str {
        match self {
            Preset::Recommended => "recommended",
            Preset::New => "new",
        }
    }

    /// The preset with this name.
    pub fn from_name(name: &str) -> Option<Preset> {
        Preset::ALL.iter().copied().find(|preset| preset.name() == name)
    }

    /// The flags that the preset turns on.
    pub fn flags(self) -> impl Iterator<Item = Flag> {
        Flag::ALL.iter().copied().filter(move |flag| flag.preset().is_some_and(|smallest| smallest <= self))
    }
}

struct Row {
    name: &'static str,
    description: &'static str,
    embedded: bool,
    command_line: bool,
    preset: Option<Preset>,
}

macro_rules! flag_table {
    ($($name:ident($embedded:expr, $command_line:expr, $preset:expr) $description:literal,)*) => {
        /// A switch for one feature.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Flag {
            $(#[doc = $description] $name,)*
        }

        impl Flag {
            /// Every flag.
            pub const ALL: &[Flag] = &[$(Flag::$name,)*];

            const fn row(self) -> Row {
                match self {
                    $(Flag::$name => Row {
                        name: stringify!($name),
                        description: $description,
                        embedded: $embedded,
                        command_line: $command_line,
                        preset: $preset,
                    },)*
                }
            }
        }
    };
}

const ON: bool = true;
const OFF: bool = false;
const RECOMMENDED: Option<Preset> = Some(Preset::Recommended);
const NEW: Option<Preset> = Some(Preset::New);
/// For flags that change what a valid Luau program does, or that exist for testing.
const BY_NAME_ONLY: Option<Preset> = None;

// Name(embedded default, command-line default, preset) description
flag_table! {
    LuauIntegerType2(ON, ON, RECOMMENDED) "64-bit integer literals, such as `123i`",
    LuauIntegerLibrary(ON, ON, RECOMMENDED) "The `integer` library, `buffer.readinteger` and `buffer.writeinteger`",
    LuauExportValueSyntax(OFF, ON, NEW) "`export const`, `export local` and `export function`",
    LuwuExternallyManagedBuffers(OFF, ON, RECOMMENDED) "Buffers over memory that the host owns, mutable or frozen",
    LuwuBufferIsFrozen(OFF, ON, RECOMMENDED) "`buffer.isfrozen`",
    LuwuBufferBatched(OFF, ON, NEW) "`buffer.pack*` and `buffer.unpack*`, which move many values in one call",
    LuwuBufferMemcmp(OFF, ON, NEW) "`buffer.memcmp`",
    LuwuDefaultArguments(OFF, ON, NEW) "Default values for parameters, as in `function f(x = 1)`",
    LuwuNonePrimitive(OFF, ON, RECOMMENDED) "`none`, a falsy value that a table can store",
    LuwuTableDiscard(OFF, ON, RECOMMENDED) "`table.discard`",
    LuaTailCalls(OFF, OFF, BY_NAME_ONLY) "Tail calls: `return f(x)` reuses the frame",
    LuaStringPack(OFF, OFF, BY_NAME_ONLY) "Lua 5.5's sizes and exact 64-bit values in `string.pack`",
    DebugGcStress(OFF, OFF, BY_NAME_ONLY) "Collect garbage and check the heap at every safepoint",
    DebugJitEager(OFF, OFF, BY_NAME_ONLY) "Compile to native code almost at once, on the calling thread",
    DebugJitFailGuards(OFF, OFF, BY_NAME_ONLY) "Make each guard in native code fail the first time that it is reached",
}

impl Flag {
    /// The flag's name, which is also that of its variant.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// What the flag turns on, as one line of Markdown.
    pub const fn description(self) -> &'static str {
        self.row().description
    }

    /// Whether the flag starts on in a program that embeds Luwu.
    pub const fn embedded_default(self) -> bool {
        self.row().embedded
    }

    /// Whether the flag starts on in the `luwu` command.
    pub const fn command_line_default(self) -> bool {
        self.row().command_line
    }

    /// The smallest preset that includes the flag. A flag with none is turned on only by name.
    pub const fn preset(self) -> Option<Preset> {
        self.row().preset
    }

    /// The flag with exactly this name.
    pub fn from_name(name: &str) -> Result<Flag, UnknownFlag> {
        Flag::ALL.iter().copied().find(|flag| flag.name() == name).ok_or_else(|| UnknownFlag::new(name))
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Flag {
    type Err = UnknownFlag;

    fn from_str(name: &str) -> Result<Flag, UnknownFlag> {
        Flag::from_name(name)
    }
}
