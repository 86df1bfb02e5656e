//! Stops a script that takes too long or too much memory.

use std::time::{Duration, Instant};

use luwu::{ChunkMode, Luwu};

fn main() -> luwu::Result<()> {
    let luwu = Luwu::builder().memory_limit(16 << 20).build()?;
    let stubborn = "while true do pcall(function() while true do end end) end";
    for script in [stubborn, "return string.rep('x', 1e9)", "return 'still working'"] {
        luwu.set_deadline(Some(Instant::now() + Duration::from_millis(500)))?;
        let chunk = luwu.load(script).set_name("=guest").set_mode(ChunkMode::Text);
        match chunk.set_environment(luwu.create_environment()?).eval::<String>() {
            Ok(result) => println!("{result}"),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
