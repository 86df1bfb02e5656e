//! Carries an error of the host's through a script, and reads a script's own.

use std::num::ParseIntError;

use luwu::{Error, Luwu};

fn main() -> luwu::Result<()> {
    let luwu = Luwu::new();
    let port = luwu.create_function(|_, text: String| text.parse::<u16>().map_err(Error::external))?;
    luwu.globals()?.set("port", port)?;

    if let Err(error) = luwu.load("port('99999')").set_name("=server").exec() {
        println!("{error}");
        println!("{:?}", error.downcast_ref::<ParseIntError>().map(ParseIntError::kind));
    }

    let script = "const function open(door: any) door.lock.turn() end\nopen({})";
    if let Err(error) = luwu.load(script).set_name("=level").exec() {
        print!("{error}\n{}", error.traceback().unwrap_or_default());
    }
    Ok(())
}
