//! Tells valgrind's memcheck which cells are in use, under the feature `valgrind`. Otherwise it does nothing.
//!
//! To memcheck an arena is one block that is always valid. With these requests it reports a use of a cell that the
//! collector has freed, or of bytes that nothing has written, in machine code too.

use std::ops::Range;

/// The numbers that valgrind's `memcheck.h` gives its requests.
const MAKE_INACCESSIBLE: usize = 0x4d43_0000;
const MAKE_UNDEFINED: usize = 0x4d43_0001;

/// Any use of these addresses is an error from now on.
#[inline(always)]
pub(super) fn forbid(addresses: Range<usize>) {
    request([MAKE_INACCESSIBLE, addresses.start, addresses.len(), 0, 0, 0]);
}

/// These addresses may be written, and then read.
#[inline(always)]
pub(super) fn allow(addresses: Range<usize>) {
    request([MAKE_UNDEFINED, addresses.start, addresses.len(), 0, 0, 0]);
}

#[cfg(not(feature = "valgrind"))]
#[inline(always)]
fn request(_: [usize; 6]) {}

#[cfg(all(feature = "valgrind", not(target_arch = "x86_64")))]
compile_error!("the feature `valgrind` is only for x86-64");

#[cfg(feature = "valgrind")]
fn request(arguments: [usize; 6]) {
    // SAFETY: the rotations add up to whole turns, so on a processor this does nothing. Valgrind takes the sequence as a
    // request, reads the arguments and answers in `rdx`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3",
            "rol rdi, 13",
            "rol rdi, 61",
            "rol rdi, 51",
            "xchg rbx, rbx",
            in("rax") arguments.as_ptr(),
            inout("rdx") 0usize => _,
            options(nostack),
        );
    }
}
