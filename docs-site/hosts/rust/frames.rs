//! Runs a script a step at a time, as a game does once a frame.

use luwu::{Luwu, ThreadStatus};

const PATROL: &str = "
    const guard: { x: number, speed: number } = ...
    while guard.x < 10 do
        guard.x += guard.speed
        coroutine.yield()
    end
";

fn main() -> luwu::Result<()> {
    let luwu = Luwu::new();
    let guard = luwu.create_table_from([("x", 0), ("speed", 4)])?;
    let patrol = luwu.create_thread(luwu.load(PATROL).into_function()?)?;

    patrol.resume::<()>(&guard)?;
    while patrol.status()? == ThreadStatus::Resumable {
        println!("The guard is at {}", guard.get::<f64>("x")?);
        patrol.resume::<()>(())?;
    }
    Ok(())
}
