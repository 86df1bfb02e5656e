//! Ctrl-C. It stops the running script, so that the script's output and position are not lost. If no script is
//! running, or the last Ctrl-C has not stopped it, it ends the process.

use std::process;
use std::sync::{Arc, Mutex, MutexGuard};

use luwu::{Error, Interrupter, Result};

use crate::console::Status;

pub struct CtrlC {
    /// Whether a script is running that has not been interrupted. The lock keeps a late interrupt from the next one.
    is_armed: Arc<Mutex<bool>>,
    interrupter: Interrupter,
}

fn lock(is_armed: &Mutex<bool>) -> MutexGuard<'_, bool> {
    is_armed.lock().expect("nothing panics under this lock")
}

impl CtrlC {
    pub fn install(interrupter: Interrupter) -> Result<CtrlC> {
        let this = CtrlC { is_armed: Arc::default(), interrupter: interrupter.clone() };
        let is_armed = this.is_armed.clone();
        let handler = move || match &mut *lock(&is_armed) {
            is_armed @ true => {
                *is_armed = false;
                interrupter.interrupt();
            }
            false => process::exit(Status::Interrupted as i32),
        };
        ctrlc::set_handler(handler).map_err(Error::external)?;
        Ok(this)
    }

    /// Runs `script`, and says whether Ctrl-C was pressed meanwhile. Afterwards the VM can run scripts again.
    pub fn watch<T>(&self, script: impl FnOnce() -> T) -> (T, bool) {
        *lock(&self.is_armed) = true;
        let outcome = script();
        let was_pressed = !std::mem::take(&mut *lock(&self.is_armed));
        self.interrupter.reset();
        (outcome, was_pressed)
    }
}
