//! Runs programs in another process, so that a crash or a hang is a failure like any other, and can be shrunk.
//!
//! A message in either direction is its length in four bytes, and then its bytes.

use std::env;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use luwu_conformance::modes::MODES;
use luwu_conformance::{Dialect, Script, reference, subject};

/// Set in a worker's environment.
pub const VARIABLE: &str = "LUWU_GENERATED_WORKER";
/// The name of the mode that is not luwu.
pub const REFERENCE: &str = "reference";
/// Programs take milliseconds.
const HANG: Duration = Duration::from_secs(120);

/// The parent's end. The process starts when it is needed.
#[derive(Default)]
pub struct Worker(Option<(Child, Receiver<Vec<u8>>)>);

impl Worker {
    /// What `source` prints in the mode with this name, or else how the process ended.
    pub fn run(&mut self, mode: &str, source: &str) -> Result<Vec<u8>, String> {
        let (child, replies) = self.0.get_or_insert_with(start);
        let requests = child.stdin.as_mut().expect("it is piped");
        let sent = [mode, source].iter().try_for_each(|text| send(requests, text.as_bytes()));
        sent.ok().and_then(|()| replies.recv_timeout(HANG).ok()).ok_or_else(|| self.stop())
    }

    fn stop(&mut self) -> String {
        let Some((mut child, _)) = self.0.take() else { return String::new() };
        // This fails only if it has ended already.
        _ = child.kill();
        let output = child.wait_with_output().expect("a child can be waited for");
        format!("it crashed or hung ({})\n{}", output.status, String::from_utf8_lossy(&output.stderr))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

fn start() -> (Child, Receiver<Vec<u8>>) {
    let mut command = Command::new(env::current_exe().expect("the test has a path"));
    command.env(VARIABLE, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("the test can start itself");
    let (mut output, (sender, replies)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
    thread::spawn(move || while receive(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {});
    (child, replies)
}

/// The worker's end, which answers until its parent goes away.
pub fn serve() -> anyhow::Result<()> {
    while let Ok(name) = receive(&mut io::stdin()) {
        let script = Script::new(String::new(), Dialect::Luwu, receive(&mut io::stdin())?)?;
        let transcript = match MODES.iter().find(|mode| mode.name.as_bytes() == name) {
            Some(mode) => subject::transcript(&script, mode.setup(&script)),
            None => reference::transcript(&script),
        };
        send(&mut io::stdout(), &transcript.text())?;
    }
    Ok(())
}

fn send(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    pipe.write_all(&[&(message.len() as u32).to_le_bytes(), message].concat())?;
    pipe.flush()
}

fn receive(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_le_bytes(length) as usize];
    pipe.read_exact(&mut message).map(|()| message)
}
