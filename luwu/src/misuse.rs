//! What safe code cannot do with the API. Each case is two tests that differ in one line: the first must compile, so
//! that the second fails for the reason meant.

macro_rules! cases {
    ($($name:ident: $setup:literal, $allowed:literal, $refused:literal;)*) => {$(
        #[doc = concat!("```no_run\n", cases!(@program $setup, $allowed), "```\n")]
        #[doc = concat!("```compile_fail\n", cases!(@program $setup, $refused), "```\n")]
        mod $name {}
    )*};
    (@program $setup:literal, $line:literal) => {
        concat!("use luwu::*;\nlet luwu = Luwu::new();\n", $setup, "\n", $line, "\nOk::<(), Error>(())\n")
    };
}

cases! {
    a_vm_stays_on_its_thread:
        "let interrupter = luwu.interrupter();",
        "std::thread::spawn(move || drop(interrupter));",
        "std::thread::spawn(move || drop(luwu));";
    a_vm_is_not_shared_between_threads:
        "let interrupter = luwu.interrupter();",
        "std::thread::scope(|scope| drop(scope.spawn(|| interrupter.reset())));",
        "std::thread::scope(|scope| drop(scope.spawn(|| luwu.used_memory())));";
    a_handle_stays_on_its_thread:
        "let (table, number) = (luwu.create_table()?, 1);",
        "std::thread::spawn(move || number);",
        "std::thread::spawn(move || drop(table));";
    borrowed_bytes_stay_on_their_thread:
        "let bytes = luwu.create_string([1])?.as_bytes()?; let copy = bytes.to_vec();",
        "std::thread::spawn(move || copy.len());",
        "std::thread::spawn(move || bytes.len());";
    a_slice_does_not_outlive_its_string:
        "let bytes = luwu.create_string([1])?.as_bytes()?; let slice: &[u8] = &bytes;",
        "slice.len(); drop(bytes);",
        "drop(bytes); slice.len();";
    a_string_is_not_written:
        "let mut bytes = luwu.create_string([1])?.as_bytes()?;",
        "bytes.to_vec()[0] = 2;",
        "bytes[0] = 2;";
    a_callback_borrows_no_local:
        "let count = 1;",
        "luwu.create_function(move |_, ()| Ok(count))?;",
        "luwu.create_function(|_, ()| Ok(count))?;";
    a_callback_that_may_be_entered_twice_changes_nothing_it_owns:
        "let mut list = vec![1];",
        "luwu.create_function(move |_, ()| Ok(list.len()))?;",
        "luwu.create_function(move |_, ()| Ok(list.pop()))?;";
    an_interrupt_callback_borrows_no_local:
        "let state = std::cell::Cell::new(1);",
        "luwu.set_interrupt(move |_| { state.get(); Ok(VmState::Continue) });",
        "luwu.set_interrupt(|_| { state.get(); Ok(VmState::Continue) });";
    the_output_borrows_no_local:
        "let mut printed = Vec::new();",
        "Luwu::builder().output(printed);",
        "Luwu::builder().output(&mut printed);";
    a_userdata_borrows_no_local:
        "struct View<'a>(&'a u8); impl Userdata for View<'static> {} let local = 1;",
        "luwu.create_userdata(View(&1))?;",
        "luwu.create_userdata(View(&local))?;";
    a_shared_borrow_of_a_userdata_is_not_written:
        "struct Count(u8); impl Userdata for Count {} let object = luwu.create_userdata(Count(0))?;",
        "object.borrow_mut::<Count>()?.0 = 1;",
        "object.borrow::<Count>()?.0 = 1;";
    a_static_buffer_borrows_no_local:
        "let local = [1, 2];",
        "luwu.create_static_buffer(&[1, 2])?;",
        "luwu.create_static_buffer(&local)?;";
    lent_bytes_are_not_used_meanwhile:
        "let mut bytes = [0u8; 4];",
        "luwu.lend_buffer(&mut bytes, |buffer| buffer.read_bytes::<1>(0))?;",
        "luwu.lend_buffer(&mut bytes, |_| Ok(bytes[0]))?;";
    a_library_function_holds_no_value_across_a_collection:
        "let mut call: luwu_vm::Call<'_> = (|| unreachable!())(); let table = call.table().ok().unwrap();",
        "table.is_frozen(); call.collect_garbage();",
        "call.collect_garbage(); table.is_frozen();";
    a_library_function_holds_no_value_across_a_call:
        "let mut call: luwu_vm::Call<'_> = (|| unreachable!())(); let value = call.pop();",
        "value.is_nil(); call.call(0);",
        "call.call(0); value.is_nil();";
}
