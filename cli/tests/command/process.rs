//! The command among other processes: pipes, shared files and signals.

use std::fs::File;
use std::io::Read;
use std::process::Child;

use crate::{Folder, Run};

/// Waits until a script has printed more than the command holds back, and so is running.
fn wait_for_output(child: &mut Child) {
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
}

#[test]
fn output_and_errors_stay_in_order_in_one_file() {
    let folder = Folder::with(&[("a.luwu", "print(1) error('2', 0)"), ("b.luwu", "print(3)")]);
    let log = File::create(folder.path().join("log")).unwrap();
    folder.command(&["a.luwu", "b.luwu"]).stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
    assert_eq!(folder.read("log"), b"1\n2\nstacktrace:\n[C] function error\n./a.luwu:1\n3\n");
}

#[test]
fn much_output_arrives_whole() {
    let expected: String = (1..=50_000).map(|number| format!("{number}\n")).collect();
    crate::run_script("for i = 1, 50000 do print(i) end").prints(&expected);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for source in ["while true do print('y') end", "while true do pcall(print, 'y') end"] {
        let folder = Folder::with(&[("yes.luwu", source), ("forever.luwu", "while true do end")]);
        let mut child = folder.command(&["yes.luwu", "forever.luwu"]).spawn().unwrap();
        wait_for_output(&mut child);
        drop(child.stdout.take());
        Run::from(child.wait_with_output().unwrap()).prints("");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let folder = Folder::with(&[("main.luwu", "print(1)")]);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let run = Run::from(folder.command(&["main.luwu"]).stdout(full).output().unwrap());
    run.complains(1, "luwu: cannot write to standard output: No space left on device");
}

#[cfg(unix)]
mod ctrl_c {
    use std::io::Write;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    /// The second line pushes the first out of the command's buffer, and stays there itself.
    const SPIN: &str = "for _ = 1, 2 do print(string.rep('.', 40000)) end while true do pcall(os.clock) end";

    fn press(child: &Child) {
        kill_process(Pid::from_child(child), Signal::INT).unwrap();
    }

    #[test]
    fn stops_a_script_and_keeps_its_output() {
        let folder = Folder::with(&[("main.luwu", SPIN), ("next.luwu", "print('next')")]);
        let mut child = folder.command(&["main.luwu", "next.luwu"]).spawn().unwrap();
        wait_for_output(&mut child);
        press(&child);
        let run = Run::from(child.wait_with_output().unwrap());
        assert_eq!((run.status, run.output.matches('.').count(), run.output.contains("next")), (130, 79_999, false));
        assert!(
            run.errors.contains("interrupted\nstacktrace:\n") && run.errors.ends_with("./main.luwu:1\n"),
            "{}",
            run.errors
        );
    }

    #[test]
    fn stops_one_entry_of_the_repl() {
        let folder = Folder::with(&[]);
        let mut child = folder.command(&[]).spawn().unwrap();
        write!(child.stdin.take().unwrap(), "kept = 'still here'\n{SPIN}\nkept\n").unwrap();
        wait_for_output(&mut child);
        press(&child);
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(run.status == 0 && run.output.contains("interrupted") && run.output.ends_with("\nstill here\n"));
    }

    #[test]
    fn ends_the_process_while_it_waits_for_input() {
        let folder = Folder::with(&[("main.luwu", "print(1)")]);
        let mut child = folder.command(&["main.luwu", "-"]).spawn().unwrap();
        let _open = child.stdin.take();
        wait_for_output(&mut child);
        press(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}
