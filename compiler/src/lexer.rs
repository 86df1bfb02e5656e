//! Splits source bytes into tokens, on demand and without allocating.
//!
//! The lexer never fails. Malformed input becomes a token of its own, because the message for it depends on what the
//! parser was expecting. Only `\n` starts a line, so CRLF and LF files have the same lines.

pub(crate) mod literal;
mod token;

pub(crate) use token::{Kind, Token};

use crate::ast::{Span, Strings, Symbol};

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What the lexer sees past the last byte. As in Luau, a NUL in the source ends it too.
const END: u8 = 0;

pub(crate) struct Lexer<'source> {
    pub source: &'source [u8],
    pub strings: Strings,
    position: usize,
    line: u32,
    line_start: usize,
    /// For each unclosed interpolation, how many ordinary braces are open inside it.
    interpolations: Vec<u32>,
}

impl<'source> Lexer<'source> {
    pub fn new(source: &'source [u8]) -> Self {
        let source = &source[..memchr::memchr(END, source).unwrap_or(source.len())];
        let start = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut lexer = Lexer {
            source,
            strings: Strings::new(),
            position: start,
            line: 1,
            line_start: start,
            interpolations: Vec::new(),
        };
        if source[start..].starts_with(b"#!") {
            lexer.skip_line();
        }
        lexer
    }

    /// Skips the comments before the first token, and returns the text of the hot ones.
    pub fn hot_comments(&mut self) -> Vec<Symbol> {
        let mut comments = Vec::new();
        loop {
            self.skip_space();
            let before = (self.position, self.line, self.line_start);
            if !self.source[self.position..].starts_with(b"--") || !self.skip_comment() {
                (self.position, self.line, self.line_start) = before;
                return comments;
            }
            if let Some(text) = self.source[before.0..self.position].strip_prefix(b"--!") {
                comments.push(self.strings.intern(text.trim_ascii_end()));
            }
        }
    }

    /// Whether the next `}` would resume an interpolated string.
    pub fn is_in_interpolation(&self) -> bool {
        self.interpolations.last() == Some(&0)
    }

    pub fn next_token(&mut self) -> Token {
        loop {
            self.skip_space();
            let (start, line) = (self.position, self.line);
            let column = (start - self.line_start) as u32 + 1;
            let mut name = Symbol::EMPTY;
            let kind = match self.peek() {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let word = self.word();
                    Kind::keyword(word).unwrap_or_else(|| {
                        name = self.strings.intern(word);
                        Kind::Name
                    })
                }
                b'-' if self.peek_at(1) == b'-' => {
                    if self.skip_comment() {
                        continue;
                    }
                    Kind::UnfinishedComment
                }
                END => Kind::EndOfFile,
                first => self.other_token(first),
            };
            let span = Span { start: start as u32, end: self.position as u32 };
            return Token { kind, name, span, line, end_line: self.line, column };
        }
    }

    #[inline(always)]
    fn other_token(&mut self, first: u8) -> Kind {
        self.position += 1;
        match first {
            b'0'..=b'9' => self.number(),
            b'"' | b'\'' => self.quoted_string(first),
            b'`' => self.interpolated_text(Kind::InterpolationStart, Kind::BacktickString),
            b'(' => Kind::OpenParenthesis,
            b')' => Kind::CloseParenthesis,
            b'[' => self.open_bracket(),
            b']' => Kind::CloseBracket,
            b'{' => self.open_brace(),
            b'}' => self.close_brace(),
            b',' => Kind::Comma,
            b';' => Kind::Semicolon,
            b'#' => Kind::Hash,
            b'?' => Kind::Question,
            b'&' => Kind::Ampersand,
            b'|' => Kind::Bar,
            b'!' => Kind::Exclamation,
            b'=' => self.or_with_equals(Kind::Assign, Kind::Equal),
            b'<' => self.or_with_equals(Kind::Less, Kind::LessOrEqual),
            b'>' => self.or_with_equals(Kind::Greater, Kind::GreaterOrEqual),
            b'~' => self.or_with_equals(Kind::Stray, Kind::NotEqual),
            b'+' => self.or_with_equals(Kind::Plus, Kind::PlusAssign),
            b'-' if self.eat(b'>') => Kind::Arrow,
            b'-' => self.or_with_equals(Kind::Minus, Kind::MinusAssign),
            b'*' => self.or_with_equals(Kind::Star, Kind::StarAssign),
            b'/' if self.eat(b'/') => self.or_with_equals(Kind::DoubleSlash, Kind::DoubleSlashAssign),
            b'/' => self.or_with_equals(Kind::Slash, Kind::SlashAssign),
            b'%' => self.or_with_equals(Kind::Percent, Kind::PercentAssign),
            b'^' => self.or_with_equals(Kind::Caret, Kind::CaretAssign),
            b':' if self.eat(b':') => Kind::DoubleColon,
            b':' => Kind::Colon,
            b'.' if self.peek().is_ascii_digit() => self.number(),
            b'.' if !self.eat(b'.') => Kind::Dot,
            b'.' if self.eat(b'.') => Kind::Ellipsis,
            b'.' => self.or_with_equals(Kind::DoubleDot, Kind::DoubleDotAssign),
            b'@' if self.eat(b'[') => Kind::OpenAttributes,
            b'@' => {
                if !self.peek().is_ascii_digit() {
                    self.word();
                }
                Kind::Attribute
            }
            0x80.. => {
                let continuations = if first < 0xF8 { first.leading_ones() as usize - 1 } else { 0 };
                let end = self.position + continuations;
                while self.position < end && self.peek() & 0xC0 == 0x80 {
                    self.position += 1;
                }
                Kind::NonAscii
            }
            _ => Kind::Stray,
        }
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    fn peek_at(&self, distance: usize) -> u8 {
        self.source.get(self.position + distance).copied().unwrap_or(END)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.position += usize::from(is_next);
        is_next
    }

    /// Skips bytes, none of which may be a newline, and returns them.
    #[inline(always)]
    fn skip_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'source [u8] {
        let rest = &self.source[self.position..];
        let length = rest.iter().position(|&byte| !accepts(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    #[inline(always)]
    fn eat_newline(&mut self) -> bool {
        let is_next = self.eat(b'\n');
        if is_next {
            self.line += 1;
            self.line_start = self.position;
        }
        is_next
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        loop {
            self.skip_while(|byte| CLASSES[usize::from(byte)] == Class::Blank);
            if !self.eat_newline() {
                return;
            }
        }
    }

    #[inline(always)]
    fn word(&mut self) -> &'source [u8] {
        self.skip_while(|byte| CLASSES[usize::from(byte)] == Class::Word)
    }

    #[inline(always)]
    fn or_with_equals(&mut self, plain: Kind, with_equals: Kind) -> Kind {
        if self.eat(b'=') { with_equals } else { plain }
    }

    fn skip_line(&mut self) {
        let rest = &self.source[self.position..];
        self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    /// Skips the comment that starts here, and returns whether it is finished.
    fn skip_comment(&mut self) -> bool {
        self.position += 2;
        if self.eat(b'[') {
            let level = self.equals_signs();
            if self.eat(b'[') {
                return self.skip_long_text(level);
            }
        }
        self.skip_line();
        true
    }

    fn equals_signs(&mut self) -> usize {
        self.skip_while(|byte| byte == b'=').len()
    }

    /// Skips past the closing long bracket of this level, and returns whether there is one.
    fn skip_long_text(&mut self, level: usize) -> bool {
        while let Some(distance) = memchr::memchr2(b']', b'\n', &self.source[self.position..]) {
            self.position += distance;
            if !self.eat_newline() {
                self.position += 1;
                if self.equals_signs() == level && self.eat(b']') {
                    return true;
                }
            }
        }
        self.position = self.source.len();
        false
    }

    fn open_bracket(&mut self) -> Kind {
        let level = self.equals_signs();
        if self.eat(b'[') {
            if self.skip_long_text(level) { Kind::LongString } else { Kind::UnfinishedString }
        } else if level == 0 {
            Kind::OpenBracket
        } else {
            Kind::MalformedString
        }
    }

    fn open_brace(&mut self) -> Kind {
        if let Some(open_braces) = self.interpolations.last_mut() {
            *open_braces += 1;
        }
        Kind::OpenBrace
    }

    fn close_brace(&mut self) -> Kind {
        if self.is_in_interpolation() {
            self.interpolations.pop();
            return self.interpolated_text(Kind::InterpolationMiddle, Kind::InterpolationEnd);
        }
        if let Some(open_braces) = self.interpolations.last_mut() {
            *open_braces -= 1;
        }
        Kind::CloseBrace
    }

    /// Takes everything that looks like part of a number, so that `1x` is one malformed token.
    fn number(&mut self) -> Kind {
        self.skip_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'_'));
        if (self.eat(b'e') || self.eat(b'E')) && !self.eat(b'+') {
            self.eat(b'-');
        }
        self.word();
        Kind::Number
    }

    fn quoted_string(&mut self, quote: u8) -> Kind {
        loop {
            self.skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\r' | b'\n'));
            if self.eat(quote) {
                return Kind::QuotedString;
            }
            if let Some(broken) = self.escape() {
                return broken;
            }
        }
    }

    /// Reads text up to a `{`, which makes it an `open` token, or a backtick, which makes it a `closed` one.
    fn interpolated_text(&mut self, open: Kind, closed: Kind) -> Kind {
        loop {
            self.skip_while(|byte| !matches!(byte, b'`' | b'{' | b'\\' | b'\r' | b'\n'));
            if self.eat(b'`') {
                return closed;
            }
            if self.eat(b'{') {
                self.interpolations.push(0);
                return if self.eat(b'{') { Kind::DoubleBrace } else { open };
            }
            if self.source[self.position..].starts_with(b"\\u{") {
                self.position += 3;
            } else if let Some(broken) = self.escape() {
                return broken;
            }
        }
    }

    /// Skips as much of an escape as decides where its string ends. If the string breaks off here, says how.
    fn escape(&mut self) -> Option<Kind> {
        if !self.eat(b'\\') {
            return Some(Kind::MalformedString);
        }
        let escaped = self.peek();
        match escaped {
            END => {}
            b'\r' | b'\n' => {
                self.eat(b'\r');
                self.eat_newline();
            }
            b'z' => {
                self.position += 1;
                self.skip_space();
            }
            _ => self.position += 1,
        }
        (matches!(escaped, END | b'\r' | b'\n' | b'z') && self.peek() == END).then_some(Kind::UnfinishedString)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// White space other than a newline.
    Blank,
    /// A letter, a digit or `_`.
    Word,
    Other,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut index = 0;
    while index < classes.len() {
        classes[index] = match index as u8 {
            b' ' | b'\t' | b'\r' | 0x0B | 0x0C => Class::Blank,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => Class::Word,
            _ => Class::Other,
        };
        index += 1;
    }
    classes
};

fn is_space(byte: u8) -> bool {
    byte == b'\n' || CLASSES[usize::from(byte)] == Class::Blank
}
