//! Executable memory. A mapping is written once and then made executable, so it is never both.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::{Mmap, MmapMut};

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;

/// The bytes of machine code that one VM may still map.
pub struct Allowance(AtomicUsize);

impl Allowance {
    pub fn new(bytes: usize) -> Arc<Allowance> {
        Arc::new(Allowance(AtomicUsize::new(bytes)))
    }
}

pub struct Executable {
    mapping: Mmap,
    offset: usize,
    allowance: Option<Arc<Allowance>>,
}

impl Executable {
    pub fn new(code: &[u8], allowance: Option<&Arc<Allowance>>) -> io::Result<Executable> {
        // Starting everything at the top of a page would crowd it all into the same sets of the instruction cache.
        static SEQUENCE: AtomicUsize = AtomicUsize::new(0);
        let size = code.len().next_multiple_of(PAGE);
        let offset = SEQUENCE.fetch_add(7, Ordering::Relaxed) % ((size - code.len()) / CACHE_LINE + 1) * CACHE_LINE;
        let mut mapping = MmapMut::map_anon(size)?;
        mapping[offset..offset + code.len()].copy_from_slice(code);
        let mapping = mapping.make_exec()?;
        if let Some(Allowance(left)) = allowance.map(|allowance| &**allowance) {
            let taken = left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(size));
            taken.map_err(|_| io::Error::other("the limit on machine code is reached"))?;
        }
        let executable = Executable { mapping, offset, allowance: allowance.cloned() };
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
            allowance.0.fetch_add(self.mapping.len(), Ordering::Relaxed);
        }
    }
}
