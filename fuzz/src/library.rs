//! The little languages of the string library. An input is a few strings, and a script checks what it can of the results.

use luwu::{Error, Flag, Variadic};

/// What stands between the strings of an input.
pub(crate) const SEPARATOR: u8 = 0x1f;

/// A pattern, a subject and a replacement.
pub fn pattern(data: &[u8]) {
    check(include_str!("checks/pattern.luwu"), data, false);
}

/// A template for `string.format`, and then its arguments.
pub fn format(data: &[u8]) {
    check(include_str!("checks/format.luwu"), data, false);
}

/// A format for `string.pack`, and bytes to unpack with it, in both of its dialects.
pub fn pack(data: &[u8]) {
    for has_lua_sizes in [false, true] {
        check(include_str!("checks/pack.luwu"), data, has_lua_sizes);
    }
}

fn check(script: &str, data: &[u8], has_lua_sizes: bool) {
    let luwu = crate::bounded().flag(Flag::LuaStringPack, has_lua_sizes).build().expect("there is memory for a VM");
    let strings = data.splitn(16, |&byte| byte == SEPARATOR).map(|bytes| luwu.create_string(bytes));
    let outcome = strings.collect::<Result<Variadic<_>, _>>().and_then(|strings| luwu.load(script).call::<()>(strings));
    if let Err(error) = outcome {
        assert!(error.is_interrupted() || matches!(error, Error::Memory), "{error}");
    }
}
