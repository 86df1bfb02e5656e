//! The feature flags, by their own names and by those that bindings written for Luau use.

use std::ffi::{CString, c_int};
use std::sync::LazyLock;

use luwu_fflags::{Flag, Flags, ListError, Preset, registry};

use crate::state::State;
use crate::types::{Out, Text, put};

/// The flags of Luau and its fork for features, and fixes, that are always on here.
const ALWAYS_ON: &[&str] = &[
    "LuauAutoStack",
    "LuauCloneTableFix",
    "LuauCustomYieldablePcalls",
    "LuauDirectFieldGet",
    "LuauExternalString",
    "LuauFatCClosure",
    "LuauGcTraceUdata",
    "LuauIntegerBufferFastcalls",
    "LuauIntegerFastcalls",
    "LuauManagedReferences2",
    "LuauPcallMulti",
    "LuauUdataDirectAccess6",
    "LuauUdataMetatablePinned",
    "LuauXpcallFixMessageYieldPath",
    "LuauYieldIter2",
];

enum Named {
    Flag(Flag),
    AlwaysOn,
}

/// What `name` stands for. `Luau` and `Luwu` are the same prefix.
fn find(name: Text) -> Option<Named> {
    let name = name.to_string_lossy();
    let stem = |name: &str| name.strip_prefix("Luau").or(name.strip_prefix("Luwu")).map(str::to_owned);
    let is_same = |other: &str| other == name || stem(other).is_some_and(|other| Some(other) == stem(&name));
    let flag = Flag::ALL.iter().find(|flag| is_same(flag.name())).map(|&flag| Named::Flag(flag));
    flag.or_else(|| ALWAYS_ON.iter().copied().any(is_same).then_some(Named::AlwaysOn))
}

fn read(flags: Flags, name: Text) -> c_int {
    match find(name) {
        Some(Named::Flag(flag)) => flags.is_on(flag).into(),
        Some(Named::AlwaysOn) => 1,
        None => -1,
    }
}

/// The defaults, changed by a list of settings.
pub fn parse(list: Text) -> Result<Flags, ListError> {
    let mut flags = Flags::snapshot();
    flags.apply(&list.to_string_lossy()).map(|()| flags)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_setfflag(name: Text, value: c_int) -> c_int {
    let named = find(name);
    if let Some(Named::Flag(flag)) = named {
        registry::set(flag, value != 0);
    }
    named.is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_getfflag(name: Text) -> c_int {
    read(Flags::snapshot(), name)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getfflag(state: State, name: Text) -> c_int {
    read(state.vm().flags(), name)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_setfflagpreset(name: Text) -> c_int {
    Preset::from_name(&name.to_string_lossy()).map(registry::enable_preset).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_listfflag(index: c_int, description: Out<Text>) -> Text {
    static TEXTS: LazyLock<Vec<[CString; 2]>> = LazyLock::new(|| {
        let texts = |flag: &Flag| [flag.name(), flag.description()].map(|text| CString::new(text).unwrap_or_default());
        Flag::ALL.iter().map(texts).collect()
    });
    let Some([name, text]) = TEXTS.get(index as usize) else { return Text::NULL };
    put(description, text.as_c_str().into());
    name.as_c_str().into()
}
