//! Executable memory. A mapping is written once and then made executable, so it is never both.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::{Mmap, MmapMut};

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;

/// The bytes that one VM's machine code may still take.
pub struct Allowance {
    left: AtomicUsize,
    /// The size of the last unit that did not fit.
    refused: AtomicUsize,
}

impl Allowance {
    pub fn new(bytes: usize) -> Arc<Allowance> {
        Arc::new(Allowance { left: AtomicUsize::new(bytes), refused: AtomicUsize::new(0) })
    }

    /// Whether no unit has been refused, or enough has been freed since.
    pub fn has_room(&self) -> bool {
        self.left.load(Ordering::Relaxed) >= self.refused.load(Ordering::Relaxed)
    }

    fn take(&self, bytes: usize) -> io::Result<()> {
        if self.left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_err() {
            self.refused.store(bytes, Ordering::Relaxed);
            return Err(io::Error::other("the limit on machine code is reached"));
        }
        Ok(())
    }
}

pub struct Executable {
    mapping: Mmap,
    offset: usize,
    tables: usize,
    allowance: Option<Arc<Allowance>>,
}

impl Executable {
    /// `tables` is the bytes that go with the code, which the allowance is charged for too.
    pub fn new(code: &[u8], tables: usize, allowance: Option<&Arc<Allowance>>) -> io::Result<Executable> {
        // Starting everything at the top of a page would crowd it all into the same sets of the instruction cache.
        static SEQUENCE: AtomicUsize = AtomicUsize::new(0);
        let size = code.len().next_multiple_of(PAGE);
        let offset = SEQUENCE.fetch_add(7, Ordering::Relaxed) % ((size - code.len()) / CACHE_LINE + 1) * CACHE_LINE;
        let mut mapping = MmapMut::map_anon(size)?;
        mapping[offset..offset + code.len()].copy_from_slice(code);
        let mapping = mapping.make_exec()?;
        allowance.map_or(Ok(()), |allowance| allowance.take(size + tables))?;
        let executable = Executable { mapping, offset, tables, allowance: allowance.cloned() };
        // SAFETY: the range is the mapping's.
        unsafe { wasmtime_internal_jit_icache_coherence::clear_cache(executable.mapping.as_ptr().cast(), size) }
            .map_err(io::Error::other)?;
        wasmtime_internal_jit_icache_coherence::pipeline_flush_mt().map_err(io::Error::other)?;
        Ok(executable)
    }

    pub fn address(&self) -> usize {
        self.mapping.as_ptr().expose_provenance() + self.offset
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(allowance) = &self.allowance {
            allowance.left.fetch_add(self.mapping.len() + self.tables, Ordering::Relaxed);
        }
    }
}
