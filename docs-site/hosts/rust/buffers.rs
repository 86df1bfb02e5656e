//! Shares one asset between VMs on two threads, without copying it.

use std::sync::Arc;
use std::thread;

use luwu::{Flag, Luwu};

fn main() {
    let heights: Arc<[u8]> = Arc::new([3, 1, 4, 1, 5]);
    for script in ["return buffer.readu8(..., 2)", "buffer.fill(..., 0, 0)"] {
        let heights = heights.clone();
        let worker = thread::spawn(move || {
            let luwu = Luwu::builder().flag(Flag::LuwuExternallyManagedBuffers, true).build()?;
            luwu.load(script).set_name("=worker").call::<u8>(luwu.create_frozen_buffer(heights)?)
        });
        match worker.join().expect("the worker does not panic") {
            Ok(height) => println!("The height is {height}"),
            Err(error) => println!("{error}"),
        }
    }
}
