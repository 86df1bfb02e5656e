//! Tokens, and how error messages name them.

use crate::ast::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// The text of a `Name`. It is empty for every other kind, so one comparison finds a contextual keyword.
    pub name: Symbol,
    pub span: Span,
    pub line: u32,
    pub end_line: u32,
    pub column: u32,
}

macro_rules! token_kinds {
    (
        keywords { $($keyword:ident = $word:literal,)* }
        punctuation { $($mark:ident = $text:literal,)* }
        others { $($(#[$doc:meta])* $other:ident,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            $($keyword,)*
            $($mark,)*
            $($(#[$doc])* $other,)*
        }

        impl Kind {
            #[inline(always)]
            pub fn keyword(word: &[u8]) -> Option<Kind> {
                match word {
                    $($word => Some(Kind::$keyword),)*
                    _ => None,
                }
            }

            /// How a message names a token that is always spelled the same.
            pub fn describe(self) -> String {
                let text: &[u8] = match self {
                    $(Kind::$keyword => $word,)*
                    $(Kind::$mark => $text,)*
                    _ => return "<eof>".to_owned(),
                };
                format!("'{}'", String::from_utf8_lossy(text))
            }
        }
    };
}

token_kinds! {
    keywords {
        And = b"and", Break = b"break", Do = b"do", Else = b"else", Elseif = b"elseif", End = b"end", False = b"false",
        For = b"for", Function = b"function", If = b"if", In = b"in", Local = b"local", Nil = b"nil", Not = b"not",
        Or = b"or", Repeat = b"repeat", Return = b"return", Then = b"then", True = b"true", Until = b"until",
        While = b"while",
    }
    punctuation {
        OpenParenthesis = b"(", CloseParenthesis = b")", OpenBracket = b"[", CloseBracket = b"]", OpenBrace = b"{",
        CloseBrace = b"}", OpenAttributes = b"@[", Comma = b",", Semicolon = b";", Colon = b":", DoubleColon = b"::",
        Dot = b".", DoubleDot = b"..", Ellipsis = b"...", Arrow = b"->", Hash = b"#", Question = b"?", Ampersand = b"&",
        Bar = b"|", Exclamation = b"!", Plus = b"+", Minus = b"-", Star = b"*", Slash = b"/", DoubleSlash = b"//",
        Percent = b"%", Caret = b"^", Equal = b"==", NotEqual = b"~=", Less = b"<", LessOrEqual = b"<=", Greater = b">",
        GreaterOrEqual = b">=", Assign = b"=", PlusAssign = b"+=", MinusAssign = b"-=", StarAssign = b"*=",
        SlashAssign = b"/=", DoubleSlashAssign = b"//=", PercentAssign = b"%=", CaretAssign = b"^=",
        DoubleDotAssign = b"..=",
    }
    others {
        Name,
        Number,
        /// `@name`
        Attribute,
        QuotedString,
        LongString,
        /// A string in backticks with no value in it.
        BacktickString,
        /// From a backtick to a `{`.
        InterpolationStart,
        /// From a `}` to a `{`.
        InterpolationMiddle,
        /// From a `}` to a backtick.
        InterpolationEnd,
        /// Interpolated text that ends in `{{`.
        DoubleBrace,
        /// A string that no further source could mend.
        MalformedString,
        /// A string that would have gone on if the source had.
        UnfinishedString,
        UnfinishedComment,
        /// An ASCII character that the language has no use for.
        Stray,
        /// A UTF-8 sequence, or as much of one as there is.
        NonAscii,
        EndOfFile,
    }
}

impl Kind {
    /// Whether the token is the end of the source, or was cut short by it.
    pub fn awaits_more_source(self) -> bool {
        matches!(self, Kind::EndOfFile | Kind::UnfinishedString | Kind::UnfinishedComment)
    }
}

impl Token {
    /// The token's text, without the delimiters of a string or the `@` of an attribute.
    pub fn content<'source>(&self, source: &'source [u8]) -> &'source [u8] {
        let text = &source[self.span.range()];
        let delimiter = match self.kind {
            Kind::Attribute => return &text[1..],
            Kind::LongString => 2 + text[1..].iter().take_while(|&&byte| byte == b'=').count(),
            Kind::QuotedString | Kind::BacktickString => 1,
            Kind::InterpolationStart | Kind::InterpolationMiddle | Kind::InterpolationEnd => 1,
            _ => 0,
        };
        &text[delimiter..text.len() - delimiter]
    }

    /// How a message names this token.
    pub fn describe(&self, source: &[u8]) -> String {
        let content = String::from_utf8_lossy(self.content(source));
        match self.kind {
            Kind::Name | Kind::Number | Kind::Attribute | Kind::Stray => format!("'{content}'"),
            Kind::QuotedString | Kind::LongString => format!("\"{content}\""),
            Kind::BacktickString => format!("`{content}`"),
            Kind::InterpolationStart => format!("`{content}{{"),
            Kind::InterpolationMiddle => format!("}}{content}{{"),
            Kind::InterpolationEnd => format!("}}{content}`"),
            Kind::DoubleBrace => r"'{{', which is invalid (did you mean '\{'?)".to_owned(),
            Kind::MalformedString | Kind::UnfinishedString => "malformed string".to_owned(),
            Kind::UnfinishedComment => "unfinished comment".to_owned(),
            Kind::NonAscii => describe_non_ascii(self.content(source)),
            kind => kind.describe(),
        }
    }
}

/// Decodes by hand, since surrogates and overlong forms are named by their code too.
fn describe_non_ascii(bytes: &[u8]) -> String {
    let length = bytes[0].leading_ones() as usize;
    let lead = u32::from(bytes[0]) & (0x7F >> length);
    let code = bytes[1..].iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3F));
    if length < 2 || length != bytes.len() || code == 0 {
        return "invalid UTF-8 sequence".to_owned();
    }
    match char::from_u32(code).and_then(ascii_lookalike) {
        Some(lookalike) => format!("Unicode character U+{code:x} (did you mean '{lookalike}'?)"),
        None => format!("Unicode character U+{code:x}"),
    }
}

/// The ASCII text that Unicode lists as easy to mistake for this character.
fn ascii_lookalike(character: char) -> Option<String> {
    let skeleton: String = unicode_security::skeleton(character.encode_utf8(&mut [0; 4])).collect();
    // Unicode reduces a double quote to two single ones, which is not what anyone meant to type.
    let skeleton = if skeleton == "''" { "\"".to_owned() } else { skeleton };
    (skeleton.is_ascii() && !skeleton.is_empty()).then_some(skeleton)
}
