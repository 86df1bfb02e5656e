//! Each flag is on in one VM and off in another, both alive in one process, and neither sees the other's setting.

use luwu::{Flag, Flags};
use luwu_conformance::Dialect;
use luwu_conformance::subject::{Route, Setup, TestVm};

/// A script that tells whether a flag is on.
struct Probe {
    source: &'static str,
    /// Its whole output with the flag on.
    on: &'static str,
    off: Off,
}

enum Off {
    Prints(&'static str),
    /// An error that contains this text.
    Fails(&'static str),
    /// An error that tells the user which flag to turn on.
    NamesTheFlag,
}

fn check(flag: Flag, probe: Probe) {
    let [with, without] = [true, false].map(|on| {
        let setup = Setup {
            flags: Flags::command_line().with(flag, on),
            optimization_level: 1,
            route: Route::Source,
            has_jit: true,
        };
        TestVm::new(Dialect::Luwu, setup).unwrap()
    });
    // Twice, so that each VM also runs after the other has.
    for _ in 0..2 {
        let [on, off] = [&with, &without].map(|vm| {
            let transcript = vm.run(probe.source.as_bytes());
            transcript.ending.map(|()| String::from_utf8(transcript.printed).unwrap().trim_end().to_owned())
        });
        assert_eq!(on.as_deref(), Ok(probe.on), "with the flag on");
        let fails_with = |text| off.as_ref().is_err_and(|message| message.contains(text));
        let is_expected = match probe.off {
            Off::Prints(text) => off.as_deref() == Ok(text),
            Off::Fails(text) => fails_with(text),
            Off::NamesTheFlag => fails_with(flag.name()),
        };
        assert!(is_expected, "with the flag off: {off:?}");
    }
}

macro_rules! probes {
    ($($test:ident: $flag:ident, $source:literal, $on:literal, $off:expr;)*) => {
        $(
            #[test]
            fn $test() {
                check(Flag::$flag, Probe { source: $source, on: $on, off: $off });
            }
        )*

        /// The `Debug*` flags change no result, and the script tests' modes turn them on.
        #[test]
        fn every_flag_that_a_script_can_see_has_a_probe() {
            let probed = [$(Flag::$flag),*];
            let is_missing = |flag: &&Flag| !probed.contains(flag) && !flag.name().starts_with("Debug");
            assert_eq!(Flag::ALL.iter().find(is_missing), None);
        }
    };
}

// test: flag, script, its output with the flag on, its outcome with the flag off;
probes! {
    integer_literals: LuauIntegerType2,
        "print(type(123i))", "integer", Off::NamesTheFlag;
    integer_library: LuauIntegerLibrary,
        "print(integer and integer.add(1i, 2i), type(buffer.readinteger), type(buffer.writeinteger))",
        "3\tfunction\tfunction", Off::Prints("nil\tnil\tnil");
    export: LuauExportValueSyntax,
        "export const answer = 42 print(answer)", "42", Off::NamesTheFlag;
    external_buffers: LuwuExternallyManagedBuffers,
        "print(buffer.tostring(externalbuffer('mutable')))", "mutable", Off::NamesTheFlag;
    frozen_buffers: LuwuExternallyManagedBuffers,
        "print(buffer.tostring(frozenbuffer('frozen')))", "frozen", Off::NamesTheFlag;
    buffer_isfrozen: LuwuBufferIsFrozen,
        "print(buffer.isfrozen and buffer.isfrozen(frozenbuffer('a')))", "true", Off::Prints("nil");
    batched_buffer_access: LuwuBufferBatched,
        "print(type(buffer.packf32), buffer.unpacku8 and buffer.unpacku8(buffer.fromstring('ab'), 1, 1))",
        "function\t98", Off::Prints("nil\tnil");
    buffer_memcmp: LuwuBufferMemcmp,
        "print(type(buffer.memcmp))", "function", Off::Prints("nil");
    default_arguments: LuwuDefaultArguments,
        "local function pair(a, b = 2) return a, b end print(pair(1))", "1\t2", Off::NamesTheFlag;
    none: LuwuNonePrimitive,
        "print(none, not none, next({ key = none }) ~= nil)", "none\ttrue\ttrue", Off::Prints("nil\ttrue\tfalse");
    table_discard: LuwuTableDiscard,
        "print(type(table.discard))", "function", Off::Prints("nil");
    tail_calls: LuaTailCalls,
        "local function down(n) if n == 0 then return 'bottom' end return down(n - 1) end print(down(100000))",
        "bottom", Off::Fails("stack overflow");
    string_pack: LuaStringPack,
        "print(string.packsize('jT'), #string.pack('s', ''), type((string.unpack('i8', '12345678'))))",
        "16\t8\tinteger", Off::Prints("8\t4\tnumber");
}
