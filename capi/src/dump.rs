//! A description of the heap in JSON, in the form that Luau's memory tools read.

use std::ptr;

use luwu_vm::{ObjectInfo, Value, View, Vm};
use serde_json::{Map, Value as Json, json};

use crate::access::address;
use crate::state::State;
use crate::types::Text;

type CategoryName = extern "C" fn(State, u8) -> Text;

fn key(address: usize) -> String {
    format!("{address:#x}")
}

/// How one object names another, or null for a value that is not an object.
fn link(value: Value<'_>) -> Json {
    match value.view() {
        View::Userdata(userdata) => key(ptr::from_ref(userdata).addr()).into(),
        View::LightUserdata(_) => Json::Null,
        _ => Some(address(value).addr()).filter(|&address| address != 0).map(key).into(),
    }
}

fn describe(vm: &Vm, object: &ObjectInfo<'_>) -> Json {
    let references: Vec<_> = object.references.iter().copied().map(key).collect();
    let mut entry = json!({ "type": object.kind, "cat": object.category, "size": object.size, "refs": references });
    let metatable = match object.value.map_or(View::Nil, Value::view) {
        View::String(string) => {
            entry["data"] = string.to_string().into();
            None
        }
        View::Function(function) => {
            function.name().inspect(|name| entry["name"] = String::from_utf8_lossy(name).into());
            None
        }
        View::Table(table) => {
            entry["pairs"] = table.pairs(vm).flat_map(|(key, value)| [link(key), link(value)]).collect();
            table.metatable()
        }
        View::Userdata(userdata) => {
            entry["tag"] = userdata.tag().into();
            userdata.metatable()
        }
        _ => None,
    };
    metatable.inspect(|&metatable| entry["metatable"] = link(metatable.into()));
    entry
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_memorydump(
    state: State,
    file: *mut libc::FILE,
    category_name: Option<CategoryName>,
) {
    let (vm, mut objects) = (state.vm(), Map::new());
    vm.for_each_object(|object| _ = objects.insert(key(object.address), describe(vm, &object)));
    let mut categories = Map::new();
    for (category, size) in
        (0..=u8::MAX).map(|category| (category, vm.memory_used_in(category))).filter(|&(_, size)| size > 0)
    {
        let mut entry = json!({ "size": size });
        category_name.inspect(|name| entry["name"] = name(state, category).to_string_lossy().into());
        categories.insert(category.to_string(), entry);
    }
    let roots = json!({ "mainthread": link(vm.main_thread().into()), "registry": link(vm.registry().into()) });
    let stats = json!({ "size": vm.memory_used(), "categories": categories });
    let text =
        Json::from_iter([("objects", Json::Object(objects)), ("roots", roots), ("stats", stats)]).to_string() + "\n";
    // SAFETY: the header asks for a file that is open for writing.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), file) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_gcdump(state: State, file: *mut libc::FILE, category_name: Option<CategoryName>) {
    // SAFETY: the caller's promise is the same.
    unsafe { lua_memorydump(state, file, category_name) }
}
