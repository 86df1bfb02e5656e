//! A function's instructions in memory, and the assembler that lays them out.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::mem::MaybeUninit;

use super::chain::{self, Link};
use super::fields::CachedShape;
use super::tier::Positions;
use super::traps::Traps;
use super::{Handler, Ip, Prologue, WORD};
use crate::gc::Tracer;
use crate::heap::Gc;
use crate::prototype::Prototype;
use crate::thread::Wanted;
use crate::{Result, operation_error};

type Word = UnsafeCell<MaybeUninit<u64>>;

/// An expanded function.
pub(crate) struct Code {
    /// The prologue, and then the instructions.
    words: Box<[Word]>,
    /// The word at which each run of instructions starts, and the bytecode instruction that it comes from.
    origins: Box<[(u32, u32)]>,
    /// The words that are `CachedShape`s.
    shapes: Box<[u32]>,
    children: Box<[Gc<Prototype>]>,
    /// The word at which the cold section starts.
    hot_words: u32,
    /// The word at which each chain starts, and its first link.
    chains: Box<[(u32, Link)]>,
    pub(super) traps: RefCell<Option<Box<Traps>>>,
    pub(super) positions: Positions,
}

impl Code {
    pub(super) fn at(&self, word: usize) -> Ip {
        Ip(self.words.as_ptr().wrapping_add(word).cast())
    }

    pub(super) fn word(&self, ip: Ip) -> u32 {
        (ip.0.addr().wrapping_sub(self.at(0).0.addr()) / WORD) as u32
    }

    /// Whether the instruction that ends at `ip` is one of its own.
    pub fn contains(&self, ip: Ip) -> bool {
        (self.at(0).0..=self.at(self.words.len()).0).contains(&ip.0)
    }

    fn hot_origins(&self) -> &[(u32, u32)] {
        &self.origins[..self.origins.partition_point(|&(start, _)| start < self.hot_words)]
    }

    /// The word at which each bytecode instruction starts, and its position, unless it was merged into an earlier one.
    pub(super) fn starts(&self) -> impl Iterator<Item = (u32, usize)> {
        self.hot_origins().iter().map(|&(start, origin)| (start, origin as usize))
    }

    /// The word that `starts` has for `position`.
    pub(super) fn start_of(&self, position: usize) -> Option<u32> {
        let origins = self.hot_origins();
        origins.binary_search_by_key(&position, |&(_, origin)| origin as usize).ok().map(|index| origins[index].0)
    }

    /// Gives every instruction a handler that does no other.
    pub(super) fn unchain(&self) {
        for &(start, link) in &self.chains {
            link.alone().inspect(|&handler| self.at(start as usize).handler().set(handler));
        }
    }

    /// The prototypes of the functions inside it.
    pub fn children(&self) -> &[Gc<Prototype>] {
        &self.children
    }

    pub fn entry(&self) -> Ip {
        self.at(size_of::<Prologue>() / WORD)
    }

    /// The bytecode instruction for the one that ends at `ip`.
    pub fn origin(&self, ip: Ip) -> usize {
        let end = self.word(ip);
        let later = self.origins.partition_point(|&(start, _)| start < end);
        self.origins.get(later.saturating_sub(1)).map_or(0, |&(_, origin)| origin as usize)
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.words)
            + size_of_val(&*self.origins)
            + size_of_val(&*self.shapes)
            + size_of_val(&*self.children)
            + size_of_val(&*self.chains)
    }

    /// Its constants are strings, which the unit keeps alive.
    pub fn trace(&self, tracer: &mut impl Tracer) -> usize {
        self.shapes.iter().for_each(|&word| tracer.optional(self.at(word as usize).data::<CachedShape>().0.get()));
        self.children.iter().for_each(|child| tracer.object(child.get()));
        (self.shapes.len() + self.children.len()) * WORD
    }
}

/// A place that can be jumped to. Those below the length of the bytecode are its instructions.
#[derive(Clone, Copy)]
pub(super) struct Label(pub usize);

/// A word of one of the two sections.
#[derive(Clone, Copy, Default)]
struct Position {
    is_cold: bool,
    word: u32,
}

#[derive(Default)]
struct Section {
    words: Vec<Word>,
    origins: Vec<(u32, u32)>,
    /// Where each instruction starts, and its part in a chain.
    starts: Vec<u32>,
    links: Vec<Link>,
}

/// Writes a hot section and, to go after it, a cold one.
#[derive(Default)]
pub(super) struct Assembler {
    sections: [Section; 2],
    pub is_cold: bool,
    /// The bytecode instruction that is being expanded.
    pub origin: usize,
    labels: Vec<Position>,
    jumps: Vec<(Position, Label)>,
    shapes: Vec<Position>,
    pub children: Vec<Gc<Prototype>>,
    pub positions: Positions,
}

impl Assembler {
    pub fn new(prologue: Prologue, instructions: usize) -> Assembler {
        let mut assembler = Assembler { labels: vec![Position::default(); instructions], ..Assembler::default() };
        assembler.sections[0].words.reserve(instructions * 4);
        assembler.data([prologue]);
        assembler
    }

    fn section(&mut self) -> &mut Section {
        &mut self.sections[usize::from(self.is_cold)]
    }

    fn position(&mut self) -> Position {
        Position { is_cold: self.is_cold, word: self.section().words.len() as u32 }
    }

    /// Where the next instruction of the hot section starts.
    pub fn word(&self) -> u32 {
        self.sections[0].words.len() as u32
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Position::default());
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = self.position();
    }

    /// Appends items, padded to a whole word.
    pub fn data<T>(&mut self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) {
        const { assert!(align_of::<T>() <= WORD && !std::mem::needs_drop::<T>()) };
        let (items, words) = (items.into_iter(), &mut self.section().words);
        let (start, count) = (words.len(), items.len());
        words.resize_with(start + (count * size_of::<T>()).div_ceil(WORD), || UnsafeCell::new(MaybeUninit::zeroed()));
        for (index, item) in items.take(count).enumerate() {
            // SAFETY: the words that were just added have room for `count` items, and are aligned for them.
            unsafe { words.as_mut_ptr().add(start).cast::<T>().add(index).write(item) };
        }
    }

    /// Appends an instruction. `handler` must read its operands as a `T`.
    pub fn emit<T>(&mut self, handler: Handler, operands: T) {
        self.emit_link(Link::Other, handler, operands);
    }

    /// Appends an instruction whose handler may be replaced by one that also does those after it.
    pub fn emit_link<T>(&mut self, link: Link, handler: Handler, operands: T) {
        let (start, origin) = (self.position().word, self.origin as u32);
        let section = self.section();
        if section.origins.last().is_none_or(|&(_, last)| last != origin) {
            section.origins.push((start, origin));
        }
        section.starts.push(start);
        section.links.push(link);
        self.data([Cell::new(handler)]);
        self.data([operands]);
    }

    /// Appends an instruction whose operands start with the distance to `target`, as an `i32`.
    pub fn emit_jump<T>(&mut self, handler: Handler, operands: T, target: Label) {
        let position = self.position();
        self.jumps.push((position, target));
        self.emit(handler, operands);
    }

    /// Says that the operands of the next instruction have a `CachedShape` at this offset.
    pub fn expect_shape(&mut self, offset: usize) {
        let Position { is_cold, word } = self.position();
        self.shapes.push(Position { is_cold, word: word + 1 + (offset / WORD) as u32 });
    }

    pub fn finish(self) -> Result<Code> {
        let [mut hot, cold] = self.sections;
        let shift = hot.words.len() as u32;
        if hot.words.len() + cold.words.len() > Wanted::MAX {
            return Err(operation_error!("function is too large"));
        }
        let locate = |position: Position| position.word + if position.is_cold { shift } else { 0 };
        hot.words.extend(cold.words);
        hot.origins.extend(cold.origins.iter().map(|&(start, origin)| (start + shift, origin)));
        hot.starts.extend(cold.starts.iter().map(|start| start + shift));
        hot.links.extend(cold.links);
        let shapes = self.shapes.into_iter().map(locate).collect();
        let mut code = Code {
            hot_words: shift,
            chains: Box::default(),
            traps: RefCell::default(),
            positions: self.positions,
            words: hot.words.into(),
            origins: hot.origins.into(),
            shapes,
            children: self.children.into(),
        };
        for (position, label) in self.jumps {
            let distance = (locate(self.labels[label.0]) as i32 - locate(position) as i32) * WORD as i32;
            code.at(locate(position) as usize).read::<Cell<i32>>().0.set(distance);
        }
        let mut chains = Vec::new();
        for (index, &start) in hot.starts.iter().enumerate() {
            if let Some(handler) = chain::handler(&hot.links[index..]) {
                code.at(start as usize).handler().set(handler);
                chains.push((start, hot.links[index]));
            }
        }
        code.chains = chains.into();
        Ok(code)
    }
}
