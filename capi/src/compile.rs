//! The compiler, and its options.

use std::ffi::c_int;
use std::ptr::{self, NonNull};

use luwu_compiler::{HostConstant, LibraryConstants, Options};

use crate::types::{Out, Text, TextList, bytes, put};

type Constant<'a> = &'a mut Option<HostConstant>;

/// `lua_CompileOptions`. The fields that start with `_` describe types, which our compiler does not use.
#[repr(C)]
pub struct CompileOptions {
    optimization_level: c_int,
    debug_level: c_int,
    _type_info_level: c_int,
    coverage_level: c_int,
    vector_library: Text,
    vector_constructor: Text,
    _vector_type: Text,
    _vector_precision: c_int,
    mutable_globals: TextList,
    _userdata_types: TextList,
    known_libraries: TextList,
    _member_type: *const (),
    member_constant: Option<extern "C" fn(Text, Text, Constant)>,
    disabled_builtins: TextList,
}

impl CompileOptions {
    fn convert(&self) -> Options {
        let level = |level: c_int| level.clamp(0, 2) as u8;
        let strings = |list: TextList| list.iter().map(Text::to_string_lossy).collect::<Vec<_>>();
        let path = [self.vector_library, self.vector_constructor].into_iter().filter(|part| !part.is_null());
        let library_constants = self.member_constant.map(|ask| {
            LibraryConstants::new(strings(self.known_libraries), move |library, member| {
                let ([library, member], mut constant) = ([library, member].map(std::ffi::CString::new), None);
                ask(library.ok()?.as_c_str().into(), member.ok()?.as_c_str().into(), &mut constant);
                constant
            })
        });
        Options {
            optimization_level: level(self.optimization_level),
            debug_level: level(self.debug_level),
            coverage_level: level(self.coverage_level),
            vector_constructor: (!self.vector_constructor.is_null())
                .then(|| path.map(Text::to_string_lossy).collect::<Vec<_>>().join(".")),
            library_constants,
            mutable_globals: strings(self.mutable_globals),
            disabled_builtins: strings(self.disabled_builtins),
            ..Options::default()
        }
    }
}

/// The stored chunk, or a NUL and then what follows the chunk's name in the error's message.
fn compile(source: &[u8], options: Option<&CompileOptions>, flags: Text) -> Vec<u8> {
    let options = options.map_or_else(Options::default, CompileOptions::convert);
    let chunk = crate::flags::parse(flags).map_err(|error| format!("\0: {error}")).and_then(|flags| {
        luwu_compiler::compile(source, &Options { flags, ..options }).map_err(|error| format!("\0:{error}"))
    });
    chunk.map_or_else(String::into_bytes, |chunk| luwu_bytecode::encode(&chunk))
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luau_compilewithflags(
    source: *const u8,
    size: usize,
    options: Option<&CompileOptions>,
    flags: Text,
    result_size: Out<usize>,
) -> *mut u8 {
    // SAFETY: the header asks for that many bytes.
    let result = compile(unsafe { bytes(source, size) }, options, flags);
    // SAFETY: any size may be asked for.
    let Some(block) = NonNull::new(unsafe { libc::malloc(result.len()) }.cast::<u8>()) else { return ptr::null_mut() };
    // SAFETY: the block is new, and of that size.
    unsafe { block.as_ptr().copy_from_nonoverlapping(result.as_ptr(), result.len()) };
    put(result_size, result.len());
    block.as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luau_compile(
    source: *const u8,
    size: usize,
    options: Option<&CompileOptions>,
    result_size: Out<usize>,
) -> *mut u8 {
    // SAFETY: the caller's promise is the same.
    unsafe { luau_compilewithflags(source, size, options, Text::NULL, result_size) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_nil(constant: Constant) {
    *constant = Some(HostConstant::Nil);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_boolean(constant: Constant, boolean: c_int) {
    *constant = Some(HostConstant::Boolean(boolean != 0));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_number(constant: Constant, number: f64) {
    *constant = Some(HostConstant::Number(number));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_integer64(constant: Constant, integer: i64) {
    *constant = Some(HostConstant::Integer(integer));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_vector(constant: Constant, x: f32, y: f32, z: f32, _w: f32) {
    *constant = Some(HostConstant::Vector([x, y, z]));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luau_set_compile_constant_vectord(constant: Constant, x: f64, y: f64, z: f64, _w: f64) {
    *constant = Some(HostConstant::Vector([x as f32, y as f32, z as f32]));
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luau_set_compile_constant_string(constant: Constant, start: *const u8, size: usize) {
    // SAFETY: the header asks for that many bytes.
    *constant = Some(HostConstant::String(unsafe { bytes(start, size) }.to_vec()));
}
