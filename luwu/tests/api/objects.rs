//! Tables, threads and buffers.

use std::sync::Arc;

use luwu::{Flag, Function, Luwu, Result, Table, Thread, ThreadStatus, Value};

use crate::{message, stressed};

#[test]
fn only_raw_access_skips_metamethods() -> Result<()> {
    let luwu = stressed();
    let source = "setmetatable({ 'a' }, {
        __index = function(_, key) return key .. '?' end,
        __newindex = function(self, key, value) rawset(self, key, value * 2) end,
        __len = function() return 9 end,
        __metatable = 'locked',
    })";
    let table: Table = luwu.load(source).eval()?;
    table.set("doubled", 2)?;
    table.raw_set("plain", 2)?;
    table.raw_push("b")?;
    assert_eq!((table.get("doubled")?, table.get("plain")?), (4, 2));
    assert_eq!((table.get::<String>("k")?, table.raw_get("k")?), ("k?".to_owned(), Value::Nil));
    assert_eq!((table.len()?, table.raw_len()?), (9, 2));
    assert_eq!(table.sequence_values().collect::<Result<Vec<String>>>()?, ["a", "b"]);

    assert_eq!(table.metatable()?.unwrap().get::<String>("__metatable")?, "locked");
    table.set_metatable(None)?;
    assert_eq!(table.len()?, 2);
    Ok(())
}

#[test]
fn a_table_refuses_what_it_would_refuse_a_script() -> Result<()> {
    let luwu = stressed();
    let table = luwu.create_sequence_from([1])?;
    assert_eq!(message(table.set(Value::Nil, 1)), "table index is nil");
    assert_eq!(message(table.raw_set(f64::NAN, 1)), "table index is NaN");
    table.set_readonly(true)?;
    assert!(table.is_readonly()?);
    for outcome in [table.set(1, 2), table.raw_push(2), table.clear(), table.set_metatable(None)] {
        assert_eq!(message(outcome), "attempt to modify a readonly table");
    }
    table.set_readonly(false)?;
    table.clear()?;
    assert!(table.is_empty()?);
    Ok(())
}

#[test]
fn iteration_survives_removal_and_a_bad_item() -> Result<()> {
    let luwu = stressed();
    let table: Table = luwu.load("{ 10, 20, b = 30, bad = {}, a = 40 }").eval()?;
    let mut seen = Vec::new();
    for (key, value) in table.pairs::<Value, i32>().flatten() {
        table.set(key, Value::Nil)?;
        seen.push(value);
    }
    assert_eq!((seen, table.pairs::<Value, Value>().count()), (vec![10, 20, 30, 40], 1));
    Ok(())
}

#[test]
fn a_thread_tells_where_it_yielded_and_where_it_failed() -> Result<()> {
    let luwu = stressed();
    let body: Function = luwu.load("local function work()\ncoroutine.yield()\nerror('late') end return work").eval()?;
    assert_eq!(body.name()?.as_deref(), Some("work"));
    let thread = luwu.create_thread(body.clone())?;
    thread.resume::<()>(())?;
    assert_eq!(thread.traceback()?, "[C] function yield\nchunk:2 function work\n");

    let error = thread.resume::<()>(()).unwrap_err();
    assert_eq!(error.to_string(), "chunk:3: late");
    assert_eq!(error.traceback(), Some("[C] function error\nchunk:3 function work\n"));
    assert_eq!(thread.status()?, ThreadStatus::Error);
    assert_eq!(message(thread.resume::<()>(())), "cannot resume dead coroutine");
    thread.close()?;
    assert_eq!(thread.status()?, ThreadStatus::Finished);
    assert_eq!(message(body.call::<()>(())), "attempt to yield across metamethod/C-call boundary");
    Ok(())
}

#[test]
fn a_running_thread_cannot_be_resumed_or_closed() -> Result<()> {
    let luwu = stressed();
    let meddle = luwu.create_function(|_, thread: Thread| {
        assert_eq!(thread.status()?, ThreadStatus::Running);
        Ok([message(thread.resume::<()>(())), message(thread.close())])
    })?;
    let thread = luwu.create_thread(meddle)?;
    assert_eq!(
        thread.resume::<Vec<String>>(&thread)?,
        ["cannot resume running coroutine", "cannot close running coroutine"]
    );
    Ok(())
}

#[test]
fn buffers_check_their_bounds_and_whether_they_are_frozen() -> Result<()> {
    let luwu = stressed();
    let (owned, fixed) = (luwu.create_external_buffer(vec![1, 2, 3])?, luwu.create_static_buffer(b"xy")?);
    luwu.load("local to, from = ...; buffer.copy(to, 1, from)").call::<()>((&owned, &fixed))?;
    assert_eq!((owned.to_vec()?, owned.is_frozen()?, fixed.is_frozen()?), (b"\x01xy".to_vec(), false, true));
    assert_eq!(message(owned.read_bytes::<2>(2)), "buffer access out of bounds");
    assert_eq!(message(owned.write_bytes(usize::MAX, &[0, 0])), "buffer access out of bounds");
    assert_eq!(message(luwu.load("buffer.fill(..., 0, 0)").call::<()>(fixed)), "chunk:1: buffer is immutable");
    assert!(message(Luwu::new().create_external_buffer(vec![])).contains("LuwuExternallyManagedBuffers"));
    Ok(())
}

#[test]
fn a_frozen_buffer_is_shared_between_threads_and_given_back() -> Result<()> {
    let asset: Arc<[u8]> = Arc::from([5; 64]);
    let read = || {
        let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).build()?;
        luwu.load("return buffer.readu8(..., 63)").call::<u8>(luwu.create_frozen_buffer(asset.clone())?)
    };
    let bytes =
        std::thread::scope(|scope| [scope.spawn(read), scope.spawn(read)].map(|vm| vm.join().unwrap().unwrap()));
    assert_eq!(bytes, [5, 5]);

    let luwu = stressed();
    let buffer = luwu.create_frozen_buffer(asset.clone())?;
    assert_eq!(Arc::strong_count(&asset), 2);
    drop(buffer);
    luwu.gc_collect()?;
    assert_eq!(Arc::strong_count(&asset), 1);
    Ok(())
}

#[test]
fn text_at_one_address_may_change() -> Result<()> {
    for luwu in [Luwu::new(), stressed()] {
        let mut key = String::with_capacity(8);
        for round in 0..50 {
            let table = luwu.create_table()?;
            for name in ["ab", "ac", "a", "ab\0"] {
                key.replace_range(.., name);
                table.set(key.as_str(), name)?;
                assert_eq!(table.get::<String>(key.as_str())?, name);
            }
            assert_eq!(table.pairs::<String, String>().count(), 4);
            if round % 10 == 9 {
                drop(table);
                luwu.gc_collect()?;
            }
        }
    }
    Ok(())
}

#[test]
fn records_that_are_built_alike_keep_their_own_rules() -> Result<()> {
    let luwu = Luwu::new();
    let record = || luwu.create_table().and_then(|table| table.set("first", 1).map(|()| table));
    (0..5).try_for_each(|_| record()?.set("second", 2))?;

    let (absent, frozen, watched) = (record()?, record()?, record()?);
    absent.set("second", luwu::Value::Nil)?;
    absent.set("third", 3)?;
    absent.set("second", 2)?;
    let keys: Result<Vec<(String, i32)>> = absent.pairs().collect();
    assert_eq!(keys?.into_iter().map(|(_, value)| value).collect::<Vec<_>>(), [1, 3, 2]);
    frozen.set_readonly(true)?;
    assert!(frozen.set("second", 2).is_err());
    let read: luwu::Function = luwu
        .load("local heir = setmetatable({}, { __index = ... }) return function() return heir.second end")
        .call(&watched)?;
    (0..1000).try_for_each(|_| read.call::<()>(()))?;
    watched.set("second", 2)?;
    assert_eq!(read.call::<i32>(())?, 2);
    Ok(())
}
