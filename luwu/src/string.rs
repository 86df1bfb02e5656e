//! Strings, which are bytes and need not be UTF-8.

use std::fmt;
use std::ops::Deref;

use crate::handle::{Handle, object_access};
use crate::{Luwu, Result};

/// A handle to a string. Unlike a `String`, it is passed to and from scripts without a copy.
///
/// ```
/// # let luwu = luwu::Luwu::new();
/// let packed: luwu::LuwuString = luwu.load("string.pack('<I2', 0xFF01)").eval()?;
/// assert_eq!(*packed.as_bytes()?, [0x01, 0xFF]);
/// # Ok::<(), luwu::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct LuwuString(pub(crate) Handle);

object_access!(LuwuString, Str, as_string);

impl Luwu {
    /// The string with these bytes.
    pub fn create_string(&self, bytes: impl AsRef<[u8]>) -> Result<LuwuString> {
        let bytes = bytes.as_ref();
        self.root_large(|vm| Ok(vm.string(bytes)?.into()))
    }
}

impl LuwuString {
    /// Its bytes, in place.
    pub fn as_bytes(&self) -> Result<BorrowedBytes> {
        Ok(BorrowedBytes { string: self.clone(), luwu: self.0.luwu()? })
    }

    /// A copy of it, with U+FFFD for whatever is not UTF-8.
    pub fn to_string_lossy(&self) -> Result<String> {
        self.inspect(|_, string| Ok(string.to_string()))
    }
}

impl fmt::Debug for LuwuString {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_bytes() {
            Ok(bytes) => bytes.fmt(formatter),
            Err(_) => formatter.debug_tuple("LuwuString").field(&self.0).finish(),
        }
    }
}

/// A string's bytes. It keeps the string and its VM alive, and neither moves the bytes.
pub struct BorrowedBytes {
    string: LuwuString,
    luwu: Luwu,
}

impl Deref for BorrowedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.string.object(&self.luwu).expect("this is the string's own VM").bytes()
    }
}

impl AsRef<[u8]> for BorrowedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for BorrowedBytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{}\"", self.escape_ascii())
    }
}
