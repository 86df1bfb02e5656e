//! What scripts share with the host and with each other, and what they must not.

use std::sync::{Arc, Barrier};
use std::thread;

use luwu::{Luwu, Result, Value};

use crate::{message, panic_message, stressed};

#[test]
fn a_loan_ends_with_its_scope_however_that_ends() -> Result<()> {
    let luwu = stressed();
    let source = "function(bytes) while true do buffer.writeu8(bytes, 0, 9) coroutine.yield() end end";
    for panics in [false, true] {
        let (writer, mut bytes) = (luwu.create_thread(luwu.load(source).eval()?)?, vec![0; 100_000]);
        let mut lend = || {
            luwu.lend_buffer(&mut bytes, |buffer| {
                // Enough turns for the write to be specialised.
                (0..100).try_for_each(|_| writer.resume::<()>(buffer))?;
                assert!(!panics, "boom");
                Ok(buffer.clone())
            })
        };
        match panics {
            true => assert_eq!(panic_message(lend), "boom"),
            false => assert_eq!(lend()?.to_vec()?, []),
        }
        assert_eq!(std::mem::take(&mut bytes[0]), 9);
        assert_eq!(message(writer.resume::<()>(())), "chunk:1: buffer access out of bounds");
        assert_eq!(bytes[0], 0);
    }
    luwu.gc_collect()?;
    assert!(luwu.used_memory() < 1 << 20);
    Ok(())
}

#[test]
fn vms_on_several_threads_read_one_frozen_buffer_at_once() {
    let (asset, all_loaded): (Arc<[u8]>, _) = ((0..=255).collect(), Barrier::new(3));
    let read = || -> Result<(u32, bool)> {
        let luwu = stressed();
        let buffer = luwu.create_frozen_buffer(asset.clone())?;
        all_loaded.wait();
        assert_eq!(Arc::strong_count(&asset), 4);
        all_loaded.wait();
        let source = "local b, sum = ..., 0 for i = 0, 255 do sum += buffer.readu8(b, i) end
                      return sum, (pcall(buffer.fill, b, 0, 0))";
        luwu.load(source).call(buffer)
    };
    thread::scope(|scope| {
        for reader in [(); 3].map(|()| scope.spawn(read)) {
            assert_eq!(reader.join().unwrap().unwrap(), (32640, false));
        }
    });
    assert_eq!(Arc::strong_count(&asset), 1);
}

#[test]
fn only_the_host_can_change_a_scripts_globals() -> Result<()> {
    let luwu = Luwu::builder().loadstring(true).build()?;
    let (shared, neighbour) = (luwu.globals()?, luwu.create_environment()?);
    shared.set("lives", 3)?;
    let apply = "function(f, ...) local result = f(...) return result end";
    shared.set("apply", luwu.load(apply).set_environment(neighbour.clone()).eval::<Value>()?)?;

    for attempt in [
        "lives = 0",
        "_G.lives = 0",
        "getmetatable(own).__index.lives = 0",
        "getfenv(0).lives = 0",
        "getfenv(apply).lives = 0",
        "setfenv(0, { lives = 0 })",
        "loadstring('lives = 0')()",
        "apply(loadstring, 'lives = 0')()",
        "coroutine.wrap(loadstring)('lives = 0')()",
    ] {
        let own = luwu.create_environment()?;
        own.set("own", &own)?;
        luwu.load(format!("pcall(function() {attempt} end)")).set_environment(own).exec()?;
        assert_eq!((luwu.globals()?.get("lives")?, neighbour.get("lives")?), (3, 3), "{attempt}");
    }
    shared.set("lives", 4)?;
    assert_eq!(luwu.load("lives").set_environment(neighbour).eval::<i32>()?, 4);
    Ok(())
}
