//! Gives a script a Rust function, and calls the script's own.

use luwu::{Function, Luwu};

fn main() -> luwu::Result<()> {
    let luwu = Luwu::new();
    let distance = luwu.create_function(|_, (x, y): (f64, f64)| Ok(x.hypot(y)))?;
    luwu.globals()?.set("distance", distance)?;

    let script = "return function(name: string) return `{name} is {distance(3, 4)} away` end";
    let describe: Function = luwu.load(script).eval()?;
    println!("{}", describe.call::<String>("Home")?);
    Ok(())
}
