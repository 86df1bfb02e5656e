// The cases, in the API that `luwu` and `mlua` have in common. Each checks its own result.

use super::{Cases, Counter, Entity};
use crate::{BENCHMARK_OPTIMIZATION_LEVEL, Ending, Launcher, Program};

userdata!(
    Entity,
    |fields| {
        fields.add_field_method_get("x", |_, entity| Ok(entity.x));
        fields.add_field_method_set("x", |_, entity, x| {
            entity.x = x;
            Ok(())
        });
    },
    |methods| {
        methods.add_method_mut("add", |_, entity, step: f64| {
            entity.x += step;
            Ok(entity.x)
        });
    }
);

userdata!(Counter, |_| {}, |methods| {
    methods.add_method_mut("add", |_, counter, step: f64| {
        counter.total += step;
        Ok(counter.total)
    });
});

/// Crosses the boundary a number of times with the help of a script's function, and returns how often that worked.
type Host = fn(&State, &Function, u32) -> Result<u32>;

struct Crossing {
    state: State,
    script: Function,
    host: Host,
    count: u32,
}

impl Program for Crossing {
    fn run(&mut self) -> Ending {
        match (self.host)(&self.state, &self.script, self.count).map_err(|error| error.to_string())? {
            done if done == self.count => Ok(()),
            done => Err(format!("{done} of {} crossings worked", self.count)),
        }
    }
}

/// Creates states, which compile to machine code or not.
struct Creation(bool);

impl Program for Creation {
    fn run(&mut self) -> Ending {
        (0..100).try_for_each(|_| new_state(self.0).map(drop)).map_err(|error| error.to_string())
    }
}

fn launcher(compiles: bool, count: u32, source: &'static str, host: Host) -> Launcher {
    let launch = move || -> Result<Box<dyn Program>> {
        let state = new_state(compiles)?;
        let script = state.load(source).eval()?;
        Ok(Box::new(Crossing { state, script, host, count }))
    };
    Box::new(move || launch().map_err(|error| error.to_string()))
}

fn repeat(count: u32, step: impl Fn(u32) -> Result<u32>) -> Result<u32> {
    (0..count).try_fold(0, |done, _| step(done))
}

const CALL_METHOD: &str = "function(n, object) local r for _ = 1, n do r = object:add(1) end return r end";

/// Every case, with scripts that are interpreted, or else compiled to machine code.
pub fn cases(compiles: bool) -> Cases {
    let case = |count, source, host: Host| launcher(compiles, count, source, host);
    vec![
        (
            "call_script",
            case(200_000, "function(a, b) return a + b end", |_, add, count| repeat(count, |done| add.call((done, 1)))),
        ),
        (
            "call_host",
            case(
                400_000,
                "function(n, add) local r = 0 for _ = 1, n do r = add(r, 1) end return r end",
                |state, script, count| script.call((count, state.create_function(|_, (a, b): (f64, f64)| Ok(a + b))?)),
            ),
        ),
        (
            "userdata_get",
            case(
                200_000,
                "function(n, entity) local r = 0 for _ = 1, n do r += entity.x end return r end",
                |_, script, count| script.call((count, Entity { x: 1.0 })),
            ),
        ),
        (
            "userdata_set",
            case(
                200_000,
                "function(n, entity) for i = 1, n do entity.x = i end return entity.x end",
                |_, script, count| script.call((count, Entity { x: 0.0 })),
            ),
        ),
        (
            "userdata_method",
            case(200_000, CALL_METHOD, |_, script, count| script.call((count, Counter { total: 0.0 }))),
        ),
        (
            "userdata_method_with_fields",
            case(200_000, CALL_METHOD, |_, script, count| script.call((count, Entity { x: 0.0 }))),
        ),
        (
            "userdata_create",
            case(100_000, "function(counter, n) return counter:add(n) end", |_, script, count| {
                repeat(count, |done| script.call((Counter { total: 1.0 }, done)))
            }),
        ),
        (
            "table_record",
            case(40_000, "function(t) return t.id + t.x end", |state, script, count| {
                repeat(count, |done| {
                    let record = state.create_table()?;
                    record.set("id", done)?;
                    record.set("x", 1)?;
                    record.set("y", 2.5)?;
                    record.set("name", "crate")?;
                    script.call(record)
                })
            }),
        ),
        (
            "table_sequence",
            case(10_000, "function(t) return t[2] end", |state, script, count| {
                repeat(count, |done| script.call(state.create_sequence_from(done..done + 100)?))
            }),
        ),
        (
            "resume",
            case(200_000, "function(n) while true do n = coroutine.yield(n + 1) end end", |state, script, count| {
                let thread = state.create_thread(script.clone())?;
                repeat(count, |done| thread.resume(done))
            }),
        ),
        (
            "script_error",
            case(5_000, "function() error('no') end", |_, fail, count| {
                repeat(count, |done| Ok(done + u32::from(fail.call::<()>(()).is_err())))
            }),
        ),
        (
            "host_error",
            case(
                5_000,
                "function(n, fail) local r = 0 for _ = 1, n do r += if pcall(fail) then 0 else 1 end return r end",
                |state, script, count| {
                    script.call((count, state.create_function(|_, ()| Err::<(), _>(Error::runtime("no")))?))
                },
            ),
        ),
        ("create_state", Box::new(move || Ok(Box::new(Creation(compiles))))),
    ]
}
