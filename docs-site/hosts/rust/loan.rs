//! Lets a script draw into an array on the stack.

use luwu::{Flag, Luwu};

fn main() -> luwu::Result<()> {
    let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).build()?;
    let draw = luwu.load("canvas = ...; buffer.fill(canvas, 2, 255)").into_function()?;

    let mut row = [0; 4];
    luwu.lend_buffer(&mut row, |canvas| draw.call::<()>(canvas))?;
    println!("{row:?}");
    luwu.load("print(buffer.len(canvas))").exec()
}
