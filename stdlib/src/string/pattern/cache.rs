//! The patterns that a VM has used lately.
//!
//! A pattern's address picks its pair of entries, which saves hashing it. The text is always compared, so an address
//! that the collector has reused does no harm.

use std::cell::RefCell;
use std::rc::Rc;

use luwu_vm::{Result, Vm};

use super::Pattern;

const PAIRS: usize = 64;

/// The length of the longest pattern that is kept, which bounds the cache's memory.
const MAX_KEPT: usize = 512;

/// The newer entry comes first.
type Pair = [Option<Rc<Pattern>>; 2];

struct Cache(RefCell<[Pair; PAIRS]>);

impl Default for Cache {
    fn default() -> Cache {
        Cache(RefCell::new([const { [None, None] }; PAIRS]))
    }
}

impl Pattern {
    /// The pattern that `source` spells. It is shared because a `gsub` callback may evict the one that called it.
    #[inline]
    pub fn get(vm: &Vm, source: &[u8]) -> Result<Rc<Pattern>> {
        let hash = (source.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let pair = &mut vm.extension::<Cache>().0.borrow_mut()[(hash >> (64 - PAIRS.ilog2())) as usize];
        match pair.iter().flatten().find(|pattern| pattern.source == source) {
            Some(pattern) => Ok(pattern.clone()),
            None => admit(vm, pair, source),
        }
    }
}

/// Compiles a pattern in place of the pair's older one, so that patterns built on the fly allocate nothing.
#[inline(never)]
fn admit(vm: &Vm, pair: &mut Pair, source: &[u8]) -> Result<Rc<Pattern>> {
    let is_kept = source.len() <= MAX_KEPT;
    let mut shared = pair[1].take_if(|_| is_kept).filter(|old| Rc::strong_count(old) == 1).unwrap_or_default();
    let pattern = Rc::get_mut(&mut shared).expect("the pattern has one owner");
    pattern.compile(vm, source)?;
    if is_kept && !pattern.space.is_counted() {
        source.clone_into(&mut pattern.source);
        pair[1] = pair[0].replace(shared.clone());
    }
    Ok(shared)
}
