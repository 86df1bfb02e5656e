//! What a handle keeps alive, and what it does with the wrong VM or none.

use luwu::{Error, Luwu, LuwuString, Result, Table, Value};

use crate::stressed;

#[test]
fn an_object_lives_as_long_as_its_last_handle() -> Result<()> {
    let luwu = stressed();
    let weak: Table = luwu.load("setmetatable({}, { __mode = 'v' })").eval()?;
    let first = luwu.create_table()?;
    weak.set("object", &first)?;
    let second = first.clone();
    drop(first);
    luwu.gc_collect()?;
    assert_eq!(weak.get::<Table>("object")?, second);
    drop(second);
    luwu.gc_collect()?;
    assert!(!weak.contains_key("object")?);
    Ok(())
}

#[test]
fn slots_are_used_again_without_confusion() -> Result<()> {
    let luwu = stressed();
    let make = |number: i32| luwu.create_sequence_from([number]).map(|table| (number, table));
    let mut tables = (0..100).map(make).collect::<Result<Vec<_>>>()?;
    tables.retain(|(number, _)| number % 3 == 0);
    tables.extend((100..200).map(make).collect::<Result<Vec<_>>>()?);
    for (number, table) in tables {
        assert_eq!(table.get::<i32>(1)?, number);
    }
    Ok(())
}

#[test]
fn another_vm_refuses_it() -> Result<()> {
    let (luwu, other) = (stressed(), stressed());
    let (own, foreign) = (luwu.create_table()?, other.create_table()?);
    let function = luwu.load("").into_function()?;
    let stowaway = foreign.clone();
    let outcomes = [
        own.set(1, &foreign),
        own.raw_set(&foreign, 1),
        own.set_metatable(Some(foreign.clone())),
        function.call(vec![Value::Table(foreign.clone())]),
        luwu.load("").set_environment(foreign.clone()).exec(),
        luwu.create_thread(function.clone())?.set_globals(&foreign),
        other.create_thread(function).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::WrongVm))), "{outcomes:?}");
    let smuggle = luwu.create_function(move |_, ()| Ok(stowaway.clone()))?;
    assert!(smuggle.call::<Table>(()).unwrap_err().to_string().contains("another VM"));
    assert_ne!(own, foreign);
    Ok(())
}

#[test]
fn it_is_harmless_once_its_vm_is_gone() -> Result<()> {
    let luwu = stressed();
    let (table, string, buffer) = (luwu.globals()?, luwu.create_string("s")?, luwu.create_buffer("b")?);
    let function = luwu.load("").into_function()?;
    let thread = luwu.create_thread(function.clone())?;
    drop(luwu);

    let outcomes =
        [table.set(1, 2), string.as_bytes().map(drop), buffer.to_vec().map(drop), function.call(()), thread.resume(())];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Closed))), "{outcomes:?}");
    assert!(matches!(table.pairs::<Value, Value>().collect::<Vec<_>>()[..], [Err(Error::Closed)]));
    assert_eq!(string.clone(), string);
    assert!(matches!(Luwu::new().globals()?.set(1, table), Err(Error::WrongVm)));
    Ok(())
}

#[test]
fn borrowed_bytes_outlast_appending_collection_and_the_vm() -> Result<()> {
    let luwu = stressed();
    let string: LuwuString = luwu.load("s = '' for _ = 1, 100 do s ..= 'ab' end return s").eval()?;
    let borrowed = string.as_bytes()?;
    let bytes: &[u8] = &borrowed;
    drop(string);
    luwu.load("for _ = 1, 500 do s ..= 'c' end s = nil collectgarbage()").exec()?;
    drop(luwu);
    assert_eq!(bytes, b"ab".repeat(100));
    Ok(())
}
