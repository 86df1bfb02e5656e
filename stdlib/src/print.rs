//! `print`, and where its lines go.

use std::cell::Cell;
use std::io::{self, Write};

use luwu_vm::{Call, Flow, Result, Vm};

/// Takes each line that a script prints, with its line feed.
pub type Output = Box<dyn FnMut(&[u8]) -> io::Result<()>>;

#[derive(Default)]
struct Destination(Cell<Option<Output>>);

/// Sends what the VM's scripts print to `output` instead of standard output. If it fails, so does the `print`.
pub fn set_output(vm: &Vm, output: Output) {
    vm.extension::<Destination>().0.set(Some(output));
}

pub(crate) fn print(mut call: Call<'_>) -> Result<Flow> {
    let mut line = call.builder();
    for index in 0..call.len() {
        if index > 0 {
            line.push_byte(&call, b'\t')?;
        }
        call.push(call.get(index))?;
        call.stringify()?;
        line.push(&call, call.pop().as_string().map_or(b"", |text| text.bytes()))?;
    }
    line.push_byte(&call, b'\n')?;
    let outcome = write(&call, line.bytes());
    line.recycle(&call);
    outcome.map_err(|error| call.error(format!("cannot write output: {error}")))?;
    Ok(Flow::results(0))
}

fn write(vm: &Vm, line: &[u8]) -> io::Result<()> {
    let Destination(destination) = vm.extension();
    let Some(mut output) = destination.take() else { return io::stdout().write_all(line) };
    let outcome = output(line);
    // The host may have set another output from inside this one.
    destination.set(destination.take().or(Some(output)));
    outcome
}
