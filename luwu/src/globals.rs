//! The globals that Luau leaves out of its library but has in its command line.

use luwu_vm::Builtin;

use crate::{Error, Function, IntoLuwuMulti, Luwu, LuwuString, MultiValue, Result, Table, Value, callback};

pub(crate) fn loadstring(luwu: &Luwu) -> Result<Function> {
    static DEFINITION: Builtin = callback::named("loadstring");
    luwu.create_callback(&DEFINITION, |luwu, (source, name): (LuwuString, Option<LuwuString>)| {
        let (source, name) = (source.as_bytes()?, name.unwrap_or(source).as_bytes()?);
        // Neither the thread nor the caller says whose source this is: one script can have another make the call.
        let environment: Table =
            if luwu.0.is_isolated { luwu.create_environment()? } else { luwu.root(|vm| Ok(vm.globals().into()))? };
        match luwu.compile(&source, &name).and_then(|chunk| luwu.instantiate(chunk, &name, &environment)) {
            Ok(function) => function.into_luwu_multi(luwu),
            Err(error) => (Value::Nil, error.to_string()).into_luwu_multi(luwu),
        }
    })
}

pub(crate) fn collectgarbage(luwu: &Luwu) -> Result<Function> {
    static DEFINITION: Builtin = callback::named("collectgarbage");
    luwu.create_callback(&DEFINITION, |luwu, option: Option<LuwuString>| {
        match option.map(|option| option.as_bytes()).transpose()?.as_deref() {
            None | Some(b"collect") => luwu.gc_collect().map(|()| MultiValue::new()),
            Some(b"count") => (luwu.used_memory() / 1024).into_luwu_multi(luwu),
            Some(_) => Err(Error::runtime("collectgarbage must be called with 'count' or 'collect'")),
        }
    })
}
