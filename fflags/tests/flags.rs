//! The flag table, snapshots, lists of settings and the registry.

use luwu_fflags::Flag::*;
use luwu_fflags::{Flag, Flags, Preset, registry};

const BY_NAME_ONLY: [Flag; 5] = [LuaTailCalls, LuaStringPack, DebugGcStress, DebugJitEager, DebugJitFailGuards];

#[track_caller]
fn check(list: &str, expected: &[Flag]) {
    let mut flags = Flags::embedded();
    flags.apply(list).unwrap();
    assert_eq!(flags.enabled().collect::<Vec<_>>(), expected);
}

#[test]
fn defaults() {
    assert_eq!(Flags::embedded(), Flags::from_iter([LuauIntegerType2, LuauIntegerLibrary]));
    for &flag in Flag::ALL {
        assert_eq!(Flags::command_line().is_on(flag), !BY_NAME_ONLY.contains(&flag), "{flag}");
    }
}

#[test]
fn only_luau_and_luwu_flags_have_a_preset() {
    for &flag in Flag::ALL {
        let is_extension = flag.name().starts_with("Luau") || flag.name().starts_with("Luwu");
        assert_eq!(flag.preset().is_some(), is_extension, "{flag}");
    }
}

#[test]
fn presets_nest_and_turn_nothing_off() {
    let recommended = Flags::NONE.with_preset(Preset::Recommended);
    assert!(recommended.is_on(LuwuNonePrimitive) && !recommended.is_on(LuwuDefaultArguments));
    assert_eq!(Flags::NONE.with_preset(Preset::New), Flags::command_line());
    assert!(Flags::NONE.with(LuaTailCalls, true).with_preset(Preset::New).is_on(LuaTailCalls));
    assert_eq!(Preset::from_name("recommended"), Some(Preset::Recommended));
    assert_eq!(Preset::from_name("new"), Some(Preset::New));
    assert_eq!(Preset::from_name("everything"), None);
}

#[test]
fn each_flag_is_found_by_name_and_set_alone() {
    for &flag in Flag::ALL {
        assert_eq!(flag.name().parse(), Ok(flag));
        assert_eq!(Flags::NONE.with(flag, true).enabled().collect::<Vec<_>>(), [flag]);
        assert_eq!(Flags::NONE.with(flag, true).with(flag, false), Flags::NONE);
    }
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    for (name, nearest) in [
        ("LuwuBufferMemcpy", LuwuBufferMemcmp),
        ("LuauBufferIsFrozen", LuwuBufferIsFrozen),
        ("LuauIntegerType", LuauIntegerType2),
        ("luatailcalls", LuaTailCalls),
        ("gcstress", DebugGcStress),
        ("None", LuwuNonePrimitive),
    ] {
        assert_eq!(Flag::from_name(name).unwrap_err().nearest, nearest, "{name}");
    }
}

#[test]
fn lists_apply_from_left_to_right() {
    check("", &[LuauIntegerType2, LuauIntegerLibrary]);
    check("LuaTailCalls=true,LuauIntegerType2=false", &[LuauIntegerLibrary, LuaTailCalls]);
    check("False,LuaStringPack,LuwuTableDiscard=True,", &[LuwuTableDiscard, LuaStringPack]);
    check("LuwuTableDiscard,false", &[]);
    check(" false , LuaTailCalls = true ", &[LuaTailCalls]);
}

#[test]
fn bare_booleans_leave_lua_and_debug_flags_alone() {
    check("true", &Flags::command_line().enabled().collect::<Vec<_>>());
    check("DebugGcStress,false", &[DebugGcStress]);
}

#[test]
fn a_bad_list_changes_nothing() {
    for (list, message) in [
        ("false,LuaTailCall", "unknown flag 'LuaTailCall'; did you mean 'LuaTailCalls'?"),
        ("false,LuaTailCalls=1", "invalid value '1' for flag 'LuaTailCalls'; expected 'true' or 'false'"),
    ] {
        let mut flags = Flags::embedded();
        assert_eq!(flags.apply(list).unwrap_err().to_string(), message);
        assert_eq!(flags, Flags::embedded());
    }
}

// The only test that touches the registry, since tests share a process.
#[test]
fn the_registry_reaches_only_later_snapshots() {
    let before = Flags::snapshot();
    registry::set(LuaTailCalls, true);
    registry::enable_preset(Preset::New);
    let expected = Flags::command_line().with(LuaTailCalls, true);
    assert_eq!(before, Flags::embedded());
    assert_eq!(std::thread::spawn(Flags::default).join().unwrap(), expected);
    assert_eq!(registry::replace(before), expected);
    assert_eq!(Flags::snapshot(), before);
}
