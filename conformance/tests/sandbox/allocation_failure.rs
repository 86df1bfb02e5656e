//! Each allocation fails in turn: the script ends in `not enough memory` or gets its usual result, the VM then runs it
//! in full, and dropping the VM frees everything.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use luwu::{Flag, Flags};
use luwu_bytecode::Chunk;
use luwu_compiler::Options;
use luwu_vm::{Allocator, GlobalAllocator, LoadError, Owner, Status};

use crate::counting::measure;

/// Each raises an error if it goes wrong. `kept` outlives a failure, so that the next run finds any harm that it did.
const SCRIPTS: &[&str] = &[
    "kept = kept or {}
    for key, value in kept do assert(kept[key] == value and value.key == key) end
    for i = 1, 40 do
        for _, key in { i, 'k' .. i, i * 1000, 200 - i } do kept[key] = { key = key } end
        if i % 3 == 0 then kept[i - 1] = nil end
    end
    assert(table.clone(kept)[40].key == 40)",
    "kept = kept or {}
    for i = 1, #kept do assert(kept[i] == i or kept[i] == 'x') end
    table.clear(kept)
    for i = 1, 300 do table.insert(kept, i) end
    kept[7] = 'x'
    assert(#table.move(kept, 1, 300, 301, table.clone(kept)) == 600 and #table.pack(table.unpack(kept)) == 300)
    local words = string.split('d,c,b,a', ',') table.sort(words) assert(table.concat(words, 1) == 'a1b1c1d')",
    "local Base = {} Base.__index = Base
    function Base:sum() return self.a + self.e end
    local Derived = setmetatable({ __add = function(p, q) return { p, q } end }, Base) Derived.__index = Derived
    for i = 1, 6 do
        local it = setmetatable({ a = i }, Derived) it.b, it.c, it.d, it.e = 1, 2, 3, 4
        assert(it:sum() == i + 4 and (it + i)[2] == i)
    end
    local weak = setmetatable({}, { __mode = 'k' }) weak[Base] = newproxy(true) assert(weak[Base])",
    "kept = kept and #kept < 9000 and kept or ''
    for i = 1, 12 do kept ..= string.rep('ab', 20 * i) end
    assert(string.gsub(kept, 'ab', '') == '' and #string.format('%s%5d', kept, 1) == #kept + 5)
    assert(string.gsub('a b', '%w', function(c) return `<{c}>` end) == '<a> <b>')
    for key, value in string.gmatch('k=v, x=y', '(%w)=(%w)') do assert(#(key .. value):upper():reverse() == 2) end
    assert(select(2, string.unpack('zs1', string.pack('zs1', 'one', 'two'))) == 'two' and #os.date('%Y', 0) == 4)
    assert(buffer.tostring(buffer.fromstring(kept)) == kept and utf8.char(233, 65) == 'éA' and tostring(0.5) == '0.5')",
    "local function count(n, ...) if n == 0 then return select('#', ...) end return (count(n - 1, n, ...)) end
    assert(count(70) == 70)
    local total = 0
    for i = 1, 5 do local own = i local function add() own += 1 total += own end add() end
    assert(total == 20)",
    "local function check(ok, ...) if not ok and string.find(..., 'memory') then error('not enough memory', 0) end return ... end
    local thread = coroutine.create(function(...) return #{ coroutine.yield(table.unpack(table.create(90, ...))) } end)
    assert(select('#', check(coroutine.resume(thread, 1))) == 90)
    assert(check(coroutine.resume(thread, table.unpack(table.create(200, 1)))) == 200)
    assert(string.find(check(pcall(function() local x = nil; return x.field end)), 'index nil'))
    assert(check(pcall(error, 'text')) == 'text' and #debug.traceback('here') > 4)
    assert(coroutine.close(coroutine.create(print)) and coroutine.wrap(function(x) return x end)(1) == 1)",
];

/// Refuses the requests to grow whose numbers are in a range.
#[derive(Clone, Default)]
struct Stingy(Rc<Cell<(u64, (u64, u64))>>);

// SAFETY: it is the global allocator, except that it fails more often.
unsafe impl Allocator for Stingy {
    unsafe fn reallocate(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        let (count, (start, end)) = self.0.get();
        self.0.set((count + u64::from(new > old), (start, end)));
        if new > old && (start..end).contains(&count) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promise is the same.
        unsafe { GlobalAllocator.reallocate(block, old, new) }
    }
}

fn new_vm(allocator: &Stingy, has_jit: bool) -> Option<Owner> {
    let flags = Flags::command_line().with(Flag::DebugJitEager, has_jit);
    // SAFETY: no value leaves the VM.
    let vm = unsafe { Owner::new(flags, Box::new(allocator.clone())) }.ok()?;
    luwu_stdlib::open(&vm).ok()?;
    if has_jit {
        luwu_jit::install(&vm, luwu_jit::Options::default()).ok()?;
    }
    Some(vm)
}

fn compile(source: &str) -> Chunk {
    luwu_compiler::compile(source.as_bytes(), &Options { flags: Flags::command_line(), ..Options::default() }).unwrap()
}

/// Loads the chunk, unless the stack has it already, and runs it. Returns whether it had the memory.
#[track_caller]
fn run(vm: &mut Owner, chunk: &Chunk, when: &str) -> bool {
    let mut call = vm.enter();
    if call.is_empty() {
        match call.load(chunk.clone(), b"=script", call.thread().globals()) {
            Ok(function) => call.push(function).unwrap(),
            Err(LoadError::Memory) => return false,
            Err(error) => panic!("{error}"),
        }
    }
    call.push(call.get(0)).unwrap();
    let outcome = call.call_protected(0, None);
    if let Err(status) = outcome {
        let message = call.pop().as_string().map(ToString::to_string).unwrap_or_default();
        assert!(status == Status::Memory || message.ends_with("not enough memory"), "{when}: {message}");
    }
    outcome.is_ok()
}

/// From each allocation on: one, so that a retry succeeds; a few; and all the rest.
fn refusals(start: u64) -> [Range<u64>; 3] {
    [start..start + 1, start..start + 3, start..u64::MAX]
}

/// Tries each start until the script needs no more allocations than that. `attempt` says whether it ran in full.
fn sweep(source: &str, mut attempt: impl FnMut(Range<u64>, &str) -> bool) {
    // The first run fills what the process keeps for good, such as its time zone.
    assert!(run(&mut new_vm(&Stingy::default(), false).unwrap(), &compile(source), source));
    let mut attempt_all =
        |start| refusals(start).map(|range| attempt(range.clone(), &format!("{range:?} of {source}")));
    let needed = (0..).find(|&start| attempt_all(start) == [true; 3]);
    assert!(needed > Some(3), "{source}");
}

#[test]
fn any_object_in_the_interpreter() {
    for source in SCRIPTS {
        let chunk = compile(source);
        sweep(source, |range, when| {
            let mut has_run = false;
            let usage = measure(|| {
                let mut vm = new_vm(&Stingy::default(), false).unwrap();
                vm.refuse_allocations(Some(range));
                has_run = run(&mut vm, &chunk, when);
                vm.refuse_allocations(None);
                vm.enter().collect_garbage();
                assert!(run(&mut vm, &chunk, when), "{when}");
            });
            assert_eq!(usage.left, 0, "{when}");
            has_run
        });
    }
}

/// One VM serves for every failure, since compiling takes far longer than running.
#[test]
fn any_object_in_machine_code() {
    for source in SCRIPTS {
        let (chunk, mut vm) = (compile(source), new_vm(&Stingy::default(), true).unwrap());
        (0..5).for_each(|_| assert!(run(&mut vm, &chunk, source)));
        sweep(source, |range, when| {
            vm.refuse_allocations(Some(range));
            let has_run = run(&mut vm, &chunk, when);
            vm.refuse_allocations(None);
            vm.enter().collect_garbage();
            assert!(run(&mut vm, &chunk, when), "{when}");
            has_run
        });
    }
}

#[test]
fn a_pcall_in_machine_code_catches_it() {
    let source = "make = make or function(i) kept = { i, kept } end for i = 1, 2000 do pcall(make, i) end kept = nil";
    let (chunk, mut vm) = (compile(source), new_vm(&Stingy::default(), true).unwrap());
    (0..5).for_each(|_| assert!(run(&mut vm, &chunk, source)));
    for start in 2..10 {
        vm.refuse_allocations(Some(start..start + 1));
        assert!(run(&mut vm, &chunk, source), "{start}");
    }
}

#[test]
fn any_block_from_the_host_since_the_vm_began() {
    for source in SCRIPTS {
        let chunk = compile(source);
        sweep(source, |range, when| {
            let (allocator, mut has_run) = (Stingy(Rc::new(Cell::new((0, (range.start, range.end))))), false);
            let usage = measure(|| {
                let Some(mut vm) = new_vm(&allocator, false) else { return };
                has_run = run(&mut vm, &chunk, when);
                allocator.0.take();
                assert!(run(&mut vm, &chunk, when), "{when}");
            });
            assert_eq!(usage.left, 0, "{when}");
            has_run
        });
    }
}
