//! Copying pieces of text, one after another, to the memory of a new string.

use super::Tiny;
use crate::Str;

/// Memory that nothing else sees yet. It checks that each piece fits.
pub(super) struct Writer {
    next: *mut u8,
    room: usize,
}

impl Writer {
    /// # Safety
    /// `room` bytes at `start` can be written for as long as the writer lives, and overlap no piece.
    #[inline(always)]
    pub unsafe fn new(start: *mut u8, room: usize) -> Writer {
        Writer { next: start, room }
    }

    #[inline(always)]
    pub fn bytes(&mut self, piece: &[u8]) {
        assert!(piece.len() <= self.room);
        // SAFETY: the piece fits.
        unsafe { self.next.copy_from_nonoverlapping(piece.as_ptr(), piece.len()) };
        self.advance(piece.len());
    }

    /// Writes all 16 bytes, if there is room for them, and says whether it did. The next piece covers the excess.
    #[inline(always)]
    pub fn try_tiny(&mut self, piece: Option<Tiny>) -> bool {
        let Some(piece) = piece.filter(|_| self.room >= Tiny::SIZE) else { return false };
        // SAFETY: there is room for the word.
        unsafe { self.next.cast::<u128>().write_unaligned(piece.word) };
        self.advance(piece.length);
        true
    }

    #[inline(always)]
    pub fn string(&mut self, piece: &Str) {
        if !self.try_tiny(piece.tiny()) {
            self.bytes(piece.bytes());
        }
    }

    #[inline(always)]
    fn advance(&mut self, length: usize) {
        (self.next, self.room) = (self.next.wrapping_add(length), self.room - length);
    }

    /// Checks that no byte was left unwritten.
    #[inline(always)]
    pub fn finish(self) {
        assert!(self.room == 0);
    }
}
