//! A small headless engine: `cargo run -p luwu --example engine > frame.ppm`.
//!
//! It lends its pixels to scripts, shares a frozen palette, and gives each script's coroutine a slice of every frame.
//! One script fails and one never yields. Another is reloaded on the way.

#[path = "engine/soak.rs"]
mod soak;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use luwu::{Buffer, Error, Flag, Luwu, Result, Thread, ThreadStatus, Userdata, UserdataFields, UserdataMethods};

const SIDE: usize = 64;
const FRAMES: u32 = 60;
const SCRIPT_BUDGET: Duration = Duration::from_millis(250);
const COLLECTOR_BUDGET: usize = 16 * 1024;

const PAINTER: &str = "
    local brush = spawn(0)
    while true do
        local pixels = coroutine.yield()
        brush:move(1)
        for y = 0, SIDE - 1 do
            buffer.copy(pixels, (y * SIDE + brush.x) * 3, palette, COLOUR * 3, 3)
        end
    end";

struct Entity {
    x: f64,
}

impl Userdata for Entity {
    fn add_fields(fields: &mut UserdataFields<Self>) {
        fields.add_field_method_get("x", |_, entity| Ok(entity.x));
    }

    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method_mut("move", |_, entity, distance: f64| {
            entity.x += distance;
            Ok(())
        });
    }
}

fn start(luwu: &Luwu, name: &str, source: &str) -> Result<Thread> {
    let chunk = luwu.load(source).set_name(format!("={name}")).set_environment(luwu.create_environment()?);
    luwu.create_thread(chunk.into_function()?)
}

/// Gives each script its turn, and drops those that have ended.
fn run_frame(luwu: &Luwu, scripts: &mut Vec<Thread>, pixels: &Buffer, log: &mut impl Write) -> Result<()> {
    for script in &*scripts {
        luwu.set_deadline(Some(Instant::now() + SCRIPT_BUDGET))?;
        if let Err(error) = script.resume::<()>(pixels) {
            writeln!(log, "{error}")?;
        }
    }
    scripts.retain(|script| matches!(script.status(), Ok(ThreadStatus::Resumable)));
    luwu.set_deadline(None)
}

fn new_engine() -> Result<Luwu> {
    let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).memory_limit(8 << 20).build()?;
    let globals = luwu.globals()?;
    globals.set("SIDE", SIDE)?;
    globals.set("palette", luwu.create_static_buffer(&[255, 140, 0, 0, 120, 255])?)?;
    globals.set("spawn", luwu.create_function(|_, x| Ok(Entity { x }))?)?;
    Ok(luwu)
}

/// Runs every frame, and writes the last one to `picture`.
fn run(picture: &mut impl Write, log: &mut impl Write) -> Result<()> {
    let luwu = new_engine()?;
    let mut scripts = vec![
        start(&luwu, "painter", &PAINTER.replace("COLOUR", "0"))?,
        start(&luwu, "vandal", "buffer.fill(palette, 0, 0)")?,
        start(&luwu, "spinner", "while true do end")?,
    ];
    let mut pixels = vec![0; SIDE * SIDE * 3];
    for frame in 0..FRAMES {
        if frame == FRAMES * 2 / 3 {
            scripts[0] = start(&luwu, "painter", &PAINTER.replace("COLOUR", "1"))?;
        }
        luwu.lend_buffer(&mut pixels, |pixels| run_frame(&luwu, &mut scripts, pixels, log))?;
        luwu.gc_step(COLLECTOR_BUDGET)?;
    }
    writeln!(picture, "P6 {SIDE} {SIDE} 255")?;
    Ok(picture.write_all(&pixels)?)
}

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => run(&mut io::stdout().lock(), &mut io::stderr()),
        [option, seconds] if option == "--soak" => {
            let end = Instant::now() + Duration::from_secs(seconds.parse().map_err(Error::external)?);
            soak::run(500, |_| Instant::now() < end, &mut io::stderr())
        }
        _ => Err(Error::runtime("usage: engine [--soak SECONDS]")),
    }
}

#[test]
fn it_outlives_its_scripts_and_draws_with_the_reloaded_one() -> Result<()> {
    let (mut picture, mut log) = (Vec::new(), Vec::new());
    run(&mut picture, &mut log)?;
    assert_eq!(String::from_utf8_lossy(&log), "vandal:1: buffer is immutable\nspinner:1: interrupted\n");
    let pixels = picture.strip_prefix(b"P6 64 64 255\n").expect("the picture has its header");
    assert_eq!([10, 30, 50].map(|x| &pixels[x * 3..][..3]), [[0, 120, 255], [255, 140, 0], [0, 0, 0]]);
    Ok(())
}
