//! Interned names and strings. Equal bytes have equal symbols, so nothing after the lexer compares text.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::ops::{Index, Range};

use hashbrown::{DefaultHashBuilder, HashTable};

/// A name or a string in [`Strings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// Its position among the strings, for tables that keep a fact about each.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! known_symbols {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known {
            $($name,)*
        }

        impl Symbol {
            $(pub(crate) const $name: Symbol = Symbol(Known::$name as u32);)*
        }

        const KNOWN: &[&str] = &[$($text,)*];
    };
}

known_symbols! {
    EMPTY = "",
    CONST = "const",
    CONTINUE = "continue",
    EXPORT = "export",
    GETFENV = "getfenv",
    GLOBALS = "_G",
    READ = "read",
    SELF = "self",
    SETFENV = "setfenv",
    TYPE = "type",
    TYPEOF = "typeof",
    WRITE = "write",
}

/// The names and strings of one source file.
#[derive(Clone, Debug)]
pub struct Strings {
    bytes: Vec<u8>,
    /// Where each string lies in `bytes`.
    ranges: Vec<Range<usize>>,
    /// Each symbol with its hash, which is kept so that growing the table reads no string.
    symbols: HashTable<(Symbol, u32)>,
    /// Seeded, so that no source can be written to collide.
    hasher: DefaultHashBuilder,
}

impl Strings {
    pub(crate) fn new() -> Strings {
        let mut strings = Strings {
            bytes: Vec::with_capacity(512),
            ranges: Vec::with_capacity(56),
            symbols: HashTable::with_capacity(56),
            hasher: DefaultHashBuilder::default(),
        };
        for text in KNOWN {
            strings.intern(text.as_bytes());
        }
        strings
    }

    /// The symbol for these bytes, if the source has them.
    pub fn find(&self, bytes: &[u8]) -> Option<Symbol> {
        self.find_hashed(bytes, self.hash(bytes))
    }

    /// The text of a symbol, with anything that is not UTF-8 replaced.
    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[symbol])
    }

    pub(crate) fn count(&self) -> usize {
        self.ranges.len()
    }

    pub(crate) fn intern(&mut self, bytes: &[u8]) -> Symbol {
        let hash = self.hash(bytes);
        self.find_hashed(bytes, hash).unwrap_or_else(|| {
            let symbol = Symbol(self.ranges.len() as u32);
            self.ranges.push(self.bytes.len()..self.bytes.len() + bytes.len());
            self.bytes.extend_from_slice(bytes);
            self.symbols.insert_unique(widen(hash), (symbol, hash), |&(_, hash)| widen(hash));
            symbol
        })
    }

    #[inline]
    fn hash(&self, bytes: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }

    #[inline]
    fn find_hashed(&self, bytes: &[u8], hash: u32) -> Option<Symbol> {
        self.symbols.find(widen(hash), |&(symbol, _)| &self[symbol] == bytes).map(|&(symbol, _)| symbol)
    }
}

/// The table takes its bucket from the low bits of a hash and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index<Symbol> for Strings {
    type Output = [u8];

    #[inline]
    fn index(&self, symbol: Symbol) -> &[u8] {
        &self.bytes[self.ranges[symbol.index()].clone()]
    }
}
