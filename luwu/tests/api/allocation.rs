//! Calls with plain values cost no allocation.

use luwu::{Function, Integer, Luwu, Result, Vector};

#[test]
fn typed_calls_do_not_allocate_in_either_direction() -> Result<()> {
    let luwu = Luwu::new();
    let scale = luwu.create_function(|_, (v, by): (Vector, f32)| Ok((Vector::new(v.x * by, v.y, v.z), true)))?;
    luwu.globals()?.set("scale", scale)?;
    let function: Function = luwu.load("function(v, by, id) local w, ok = scale(v, by) return w, ok, id end").eval()?;
    let call = || function.call::<(Vector, bool, Integer)>((Vector::new(1.0, 2.0, 3.0), 2, Integer(7))).unwrap();
    // The first calls expand the function and fill its caches.
    (0..1000).for_each(|_| _ = call());

    let heap = luwu.used_memory();
    let allocations = allocation_counter::measure(|| {
        (0..1000).for_each(|_| assert_eq!(call(), (Vector::new(2.0, 2.0, 3.0), true, Integer(7))));
    });
    assert_eq!((allocations.count_total, luwu.used_memory()), (0, heap));
    Ok(())
}

#[test]
fn a_host_that_runs_no_script_still_collects() -> Result<()> {
    let luwu = Luwu::new();
    for _ in 0..2000 {
        luwu.create_buffer_with_capacity(50_000)?;
    }
    assert!(luwu.used_memory() < 20_000_000, "{}", luwu.used_memory());
    Ok(())
}

#[test]
fn the_collector_can_be_stopped_and_stepped() -> Result<()> {
    let luwu = Luwu::new();
    luwu.gc_stop();
    luwu.load("for _ = 1, 200 do buffer.create(50000) end").exec()?;
    assert!(!luwu.gc_is_running() && luwu.used_memory() > 10_000_000);
    while !luwu.gc_step(64 * 1024)? {}
    assert!(luwu.used_memory() < 1_000_000);
    luwu.gc_restart();
    assert!(luwu.gc_is_running());
    Ok(())
}
