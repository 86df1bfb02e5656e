//! What comparing scripts with Luau cannot show about the `string` library.

mod pack;
mod patterns;

use luwu_compiler::Options;
use luwu_fflags::Flags;
use luwu_vm::{Call, GlobalAllocator, Owner};

struct State(Owner);

impl State {
    fn new(flags: Flags) -> State {
        // SAFETY: only text passes in and out of a state.
        let owner = unsafe { Owner::new(flags, Box::new(GlobalAllocator)) }.unwrap();
        luwu_stdlib::open(&owner).unwrap();
        State(owner)
    }

    /// The text of a script's result, or of its error.
    fn run(&mut self, source: &str) -> Result<String, String> {
        let options = Options { flags: self.0.flags(), ..Options::default() };
        let chunk = luwu_compiler::compile(source.as_bytes(), &options).unwrap();
        let body = |call: &mut Call<'_>| {
            call.push(call.load(chunk, b"=script", call.globals()).unwrap())?;
            call.call_for_one(0)?;
            Ok(call.display(call.pop())?.to_string())
        };
        self.0.enter().protect(body, |vm, _, error| vm.display(error).unwrap().to_string())
    }
}
