//! Type annotations, type packs and type parameters.

use super::expression::MALFORMED_STRING;
use super::{Opener, Parser, Start};
use crate::ast::{
    Access, Generic, Id, List, Member, MemberKey, Node, Pack, PackEntry, PackKind, Span, Symbol, Type, TypeArgument,
    TypeKind,
};
use crate::error::{Failure, Result};
use crate::lexer::Kind;

const CONTEXT: &str = "type annotation";

/// Luau's limit on the members of one union or intersection.
const MAX_ALTERNATIVES: usize = 1000;

/// Types in parentheses. What follows decides whether they are parameters, a pack or just one type.
#[derive(Clone, Copy)]
struct Group {
    entries: List<PackEntry>,
    tail: Option<Id<Pack>>,
    has_names: bool,
    span: Span,
}

impl Parser<'_> {
    pub(super) fn annotation(&mut self) -> Result<Id<Type>> {
        let start = self.token.start();
        let has_leading_separator = matches!(self.token.kind, Kind::Bar | Kind::Ampersand);
        let first = if has_leading_separator { None } else { Some(self.simple_type()?) };
        self.combination(start, first)
    }

    fn type_node(&mut self, start: Start, kind: TypeKind) -> Id<Type> {
        self.nodes.push(Type { kind, span: self.span_from(start) })
    }

    fn pack_node(&mut self, start: Start, kind: PackKind) -> Id<Pack> {
        self.nodes.push(Pack { kind, span: self.span_from(start) })
    }

    fn at_type_operator(&self) -> bool {
        matches!(self.token.kind, Kind::Bar | Kind::Ampersand | Kind::Question)
    }

    /// The type that `first` begins, with every `|`, `&` and `?` after it.
    fn combination(&mut self, start: Start, first: Option<Id<Type>>) -> Result<Id<Type>> {
        let outer = self.descend(CONTEXT)?;
        let list = self.pending.count::<Id<Type>>();
        let (mut is_union, mut is_intersection) = (false, false);
        let mut last = first;
        while self.at_type_operator() {
            is_intersection |= self.at(Kind::Ampersand);
            is_union |= !self.at(Kind::Ampersand);
            self.advance();
            last = Some(match last {
                Some(inner) if self.previous.kind == Kind::Question => self.optional(inner),
                _ => self.next_alternative(last, list)?,
            });
        }
        if self.at(Kind::Ellipsis) {
            return Err(self.error("Unexpected '...' after type annotation"));
        }
        if is_union && is_intersection {
            let message = "Mixing union and intersection types is not allowed; consider wrapping in parentheses.";
            return Err(Failure::new(self.span_from(start), message));
        }
        self.ascend(outer);
        let last = last.expect("a type starts with a simple type or with a separator and one");
        if self.pending.count::<Id<Type>>() == list {
            return Ok(last);
        }
        self.pending.push(last);
        let members = self.finish_list(list);
        Ok(self.type_node(start, if is_union { TypeKind::Union(members) } else { TypeKind::Intersection(members) }))
    }

    /// Adds `previous` to the pending list that starts at `list`, and parses the type after it.
    fn next_alternative(&mut self, previous: Option<Id<Type>>, list: usize) -> Result<Id<Type>> {
        if let Some(previous) = previous {
            self.pending.push(previous);
        }
        let next = self.simple_type()?;
        if self.pending.count::<Id<Type>>() - list >= MAX_ALTERNATIVES {
            let message = "Exceeded allowed type length; simplify your type annotation to make the code compile";
            return Err(Failure::new(self.nodes[next].span, message));
        }
        Ok(next)
    }

    /// A second `?` changes nothing, so it adds no node: no limit counts them.
    fn optional(&mut self, inner: Id<Type>) -> Id<Type> {
        let span = self.nodes[inner].span.to(self.previous.span);
        if let TypeKind::Optional(_) = self.nodes[inner].kind {
            self.nodes[inner].span = span;
            return inner;
        }
        self.nodes.push(Type { kind: TypeKind::Optional(inner), span })
    }

    /// A type without operators.
    fn simple_type(&mut self) -> Result<Id<Type>> {
        let outer = self.descend(CONTEXT)?;
        let start = self.token.start();
        let kind = match self.token.kind {
            Kind::Name => self.named_type(),
            Kind::OpenBrace => self.table_type(),
            Kind::OpenParenthesis | Kind::Less => self.function_or_parenthesized_type(),
            _ => self.singleton_type(),
        }?;
        self.ascend(outer);
        Ok(self.type_node(start, kind))
    }

    fn singleton_type(&mut self) -> Result<TypeKind> {
        let span = self.token.span;
        let kind = match self.token.kind {
            Kind::Nil => TypeKind::Nil,
            Kind::True => TypeKind::Boolean(true),
            Kind::False => TypeKind::Boolean(false),
            Kind::QuotedString | Kind::LongString => TypeKind::String(self.checked_text()?),
            Kind::MalformedString | Kind::UnfinishedString => return Err(self.missing(span, MALFORMED_STRING)),
            Kind::BacktickString | Kind::InterpolationStart => {
                self.interpolation()?;
                let message = "Interpolated string literals cannot be used as types";
                return Err(Failure::new(span.to(self.previous.span), message));
            }
            Kind::Attribute | Kind::OpenAttributes => {
                return Err(self.error("attributes are not allowed in declaration context"));
            }
            Kind::Function => {
                return Err(self.error(
                    "Using 'function' as a type annotation is not supported, consider replacing with a function type \
                     annotation e.g. '(...any) -> ...any'",
                ));
            }
            _ => return Err(self.unexpected(Span { start: self.previous.span.end, ..span }, "Expected type, got", "")),
        };
        self.advance();
        Ok(kind)
    }

    fn named_type(&mut self) -> Result<TypeKind> {
        let (mut module, mut name) = (None, self.name(None)?);
        if self.eat(Kind::Dot) {
            (module, name) = (Some(name), self.name(Some("field name"))?);
        } else if self.at(Kind::Ellipsis) {
            return Err(self.error("Unexpected '...' after type name; type pack is not allowed in this context"));
        } else if name == Symbol::TYPEOF {
            let opener = self.open(Kind::OpenParenthesis, "typeof type")?;
            let expression = self.expression()?;
            self.close(Kind::CloseParenthesis, opener)?;
            return Ok(TypeKind::Typeof(expression));
        }
        let arguments = if self.at(Kind::Less) { self.type_arguments()? } else { List::default() };
        Ok(TypeKind::Named { module, name, arguments })
    }

    fn table_type(&mut self) -> Result<TypeKind> {
        self.lengthen(CONTEXT)?;
        let opener = self.take_opener();
        let list = self.pending.count::<Member>();
        let mut has_indexer = false;
        while !self.at(Kind::CloseBrace) {
            let member = self.member(self.pending.count::<Member>() == list)?;
            if let MemberKey::Indexer(_) = member.key {
                if has_indexer {
                    return Err(Failure::new(member.span, "Cannot have more than one table indexer"));
                }
                has_indexer = true;
            }
            self.pending.push(member);
            if member.key == MemberKey::Position || !(self.eat(Kind::Comma) || self.eat(Kind::Semicolon)) {
                break;
            }
        }
        self.close(Kind::CloseBrace, opener)?;
        Ok(TypeKind::Table(self.finish_list(list)))
    }

    fn member(&mut self, is_first: bool) -> Result<Member> {
        let word = self.token.name;
        let access = match word {
            Symbol::READ if self.peek().kind != Kind::Colon => Access::Read,
            Symbol::WRITE if self.peek().kind != Kind::Colon => Access::Write,
            _ => Access::ReadWrite,
        };
        if access != Access::ReadWrite {
            self.advance();
        }
        let start = self.token.start();
        let key = if self.at(Kind::OpenBracket) {
            self.bracketed_member_key()?
        } else if is_first && !self.at_pair(Kind::Name, Kind::Colon) {
            Some(MemberKey::Position)
        } else {
            Some(MemberKey::Name(self.name(Some("table field"))?))
        };
        if key != Some(MemberKey::Position) {
            self.expect(Kind::Colon, "table field")?;
        }
        let value = self.annotation()?;
        let span = self.span_from(start);
        let key = key.ok_or_else(|| Failure::new(span, r"String literal contains malformed escape sequence or \0"))?;
        Ok(Member { access, key, value, span })
    }

    /// The result is `None` for a string that cannot be a name, which is reported after the member's other errors.
    fn bracketed_member_key(&mut self) -> Result<Option<MemberKey>> {
        let opener = self.take_opener();
        let is_string = matches!(self.token.kind, Kind::QuotedString | Kind::LongString);
        let key = if is_string && self.peek().kind == Kind::CloseBracket {
            let name = self.text().filter(|&name| !self.lexer.strings[name].contains(&0));
            self.advance();
            name.map(MemberKey::Name)
        } else {
            Some(MemberKey::Indexer(self.annotation()?))
        };
        self.close(Kind::CloseBracket, opener)?;
        Ok(key)
    }

    fn function_or_parenthesized_type(&mut self) -> Result<TypeKind> {
        self.lengthen(CONTEXT)?;
        let generics = self.generics(false)?;
        let group = self.group()?;
        match self.only_type(group) {
            Some(inner) if generics.is_empty() && !self.is_parameters(group) => Ok(TypeKind::Parenthesized(inner)),
            _ => self.function_type(generics, group),
        }
    }

    fn group(&mut self) -> Result<Group> {
        let start = self.token.start();
        let opener = self.open(Kind::OpenParenthesis, "function parameters")?;
        let list = self.pending.count::<PackEntry>();
        let (mut tail, mut has_names) = (None, false);
        while !self.at(Kind::CloseParenthesis) {
            tail = self.open_pack()?;
            if tail.is_some() {
                break;
            }
            let name = self.at_pair(Kind::Name, Kind::Colon).then_some(self.token.name);
            if name.is_some() {
                has_names = true;
                self.advance();
                self.advance();
            }
            let annotation = self.annotation()?;
            self.pending.push(PackEntry { name, annotation });
            if !self.eat_separator(Kind::CloseParenthesis)? {
                break;
            }
        }
        self.close(Kind::CloseParenthesis, opener)?;
        Ok(Group { entries: self.finish_list(list), tail, has_names, span: self.span_from(start) })
    }

    /// Takes the comma in a list of types, if there is one. It may not be the last thing before `closer`.
    fn eat_separator(&mut self, closer: Kind) -> Result<bool> {
        let has_more = self.eat(Kind::Comma);
        if has_more && self.at(closer) {
            return Err(self.unexpected(self.token.span, "Expected type after ',' but got", " instead"));
        }
        Ok(has_more)
    }

    fn only_type(&self, group: Group) -> Option<Id<Type>> {
        match (&self.nodes[group.entries], group.tail) {
            ([entry], None) => Some(entry.annotation),
            _ => None,
        }
    }

    /// Whether the group just parsed can only be the parameters of a function type.
    fn is_parameters(&self, group: Group) -> bool {
        group.has_names || self.at(Kind::Arrow) || self.at(Kind::Colon)
    }

    fn group_as_pack(&mut self, Group { entries, tail, span, .. }: Group) -> Id<Pack> {
        self.nodes.push(Pack { kind: PackKind::List { entries, tail }, span })
    }

    /// The rest of a function type, from its arrow.
    fn function_type(&mut self, generics: List<Generic>, parameters: Group) -> Result<TypeKind> {
        self.lengthen(CONTEXT)?;
        if self.at(Kind::Colon) {
            return Err(self.error("Return types in function type annotations are written after '->' instead of ':'"));
        }
        if !self.at(Kind::Arrow) && generics.is_empty() && parameters.entries.is_empty() {
            let message = "Expected '->' after '()' when parsing function type; did you mean 'nil'?";
            return Err(self.missing(parameters.span, message));
        }
        self.expect(Kind::Arrow, "function type")?;
        Ok(TypeKind::Function { generics, parameters: self.group_as_pack(parameters), results: self.results()? })
    }

    /// The annotation after a function's parameters, if it has one.
    pub(super) fn result_annotation(&mut self) -> Result<Option<Id<Pack>>> {
        if self.at(Kind::Arrow) {
            return Err(self.error("Function return type annotations are written after ':' instead of '->'"));
        }
        if !self.eat(Kind::Colon) {
            return Ok(None);
        }
        let results = self.results()?;
        if self.at(Kind::Comma) {
            let message =
                "Expected a statement, got ','; did you forget to wrap the list of return types in parentheses?";
            return Err(self.error(message));
        }
        Ok(Some(results))
    }

    fn results(&mut self) -> Result<Id<Pack>> {
        let outer = self.descend(CONTEXT)?;
        let start = self.token.start();
        let pack = if let Some(pack) = self.open_pack()? {
            pack
        } else if self.at(Kind::OpenParenthesis) {
            self.parenthesized_results(start)?
        } else {
            let only = self.annotation()?;
            self.pack_of(start, only, None)
        };
        self.ascend(outer);
        Ok(pack)
    }

    fn parenthesized_results(&mut self, start: Start) -> Result<Id<Pack>> {
        let group = self.group()?;
        if group.has_names || self.at(Kind::Arrow) {
            let kind = self.function_type(List::default(), group)?;
            let only = self.type_node(start, kind);
            return Ok(self.pack_of(start, only, None));
        }
        match self.nodes[group.entries] {
            // Luau lets operators follow even `(A, ...B)`, and applies them to `A`.
            [entry] if self.at_type_operator() || self.at(Kind::Ellipsis) => {
                let first = self.type_node(start, TypeKind::Parenthesized(entry.annotation));
                let only = self.combination(start, Some(first))?;
                Ok(self.pack_of(start, only, group.tail))
            }
            _ => Ok(self.group_as_pack(group)),
        }
    }

    fn pack_of(&mut self, start: Start, annotation: Id<Type>, tail: Option<Id<Pack>>) -> Id<Pack> {
        let entries = self.single(PackEntry { name: None, annotation });
        self.pack_node(start, PackKind::List { entries, tail })
    }

    /// `...type` or `name...`, if one comes next.
    fn open_pack(&mut self) -> Result<Option<Id<Pack>>> {
        let start = self.token.start();
        if !self.eat(Kind::Ellipsis) {
            return Ok(self.generic_pack());
        }
        let element = self.annotation()?;
        Ok(Some(self.pack_node(start, PackKind::Variadic(element))))
    }

    fn generic_pack(&mut self) -> Option<Id<Pack>> {
        let (start, name) = (self.token.start(), self.token.name);
        self.at_pair(Kind::Name, Kind::Ellipsis).then(|| {
            self.advance();
            self.advance();
            self.pack_node(start, PackKind::Generic(name))
        })
    }

    /// What follows `...:` in a function's parameters.
    pub(super) fn variadic_annotation(&mut self) -> Result<Id<Pack>> {
        if let Some(pack) = self.generic_pack() {
            return Ok(pack);
        }
        let start = self.token.start();
        let element = self.annotation()?;
        Ok(self.pack_node(start, PackKind::Variadic(element)))
    }

    /// `<arguments>`
    pub(super) fn type_arguments(&mut self) -> Result<List<TypeArgument>> {
        let opener = self.take_opener();
        let list = self.pending.count::<TypeArgument>();
        let mut has_more = !self.at(Kind::Greater);
        while has_more {
            let argument = self.type_argument(true)?;
            self.pending.push(argument);
            has_more = self.eat(Kind::Comma);
        }
        self.close_list(opener, list)
    }

    fn close_list<T: Node>(&mut self, opener: Opener, list: usize) -> Result<List<T>> {
        self.close(Kind::Greater, opener)?;
        Ok(self.finish_list(list))
    }

    /// `(A)` is a pack here, unless `is_type_allowed` and an operator follows it.
    fn type_argument(&mut self, is_type_allowed: bool) -> Result<TypeArgument> {
        if let Some(pack) = self.open_pack()? {
            return Ok(TypeArgument::Pack(pack));
        }
        if !self.at(Kind::OpenParenthesis) {
            return self.annotation().map(TypeArgument::Type);
        }
        let outer = self.descend(CONTEXT)?;
        self.lengthen(CONTEXT)?;
        let start = self.token.start();
        let group = self.group()?;
        let kind = match self.only_type(group) {
            _ if self.is_parameters(group) => Some(self.function_type(List::default(), group)?),
            Some(inner) if is_type_allowed && self.at_type_operator() => Some(TypeKind::Parenthesized(inner)),
            _ => None,
        };
        self.ascend(outer);
        let Some(kind) = kind else { return Ok(TypeArgument::Pack(self.group_as_pack(group))) };
        let first = self.type_node(start, kind);
        self.combination(start, Some(first)).map(TypeArgument::Type)
    }

    /// `<A, B...>`, if it comes next.
    pub(super) fn generics(&mut self, are_defaults_allowed: bool) -> Result<List<Generic>> {
        if !self.at(Kind::Less) {
            return Ok(List::default());
        }
        let opener = self.take_opener();
        let list = self.pending.count::<Generic>();
        let mut previous = None;
        loop {
            let generic = self.generic(previous, are_defaults_allowed)?;
            self.pending.push(generic);
            previous = Some(generic);
            if !self.eat_separator(Kind::Greater)? {
                return self.close_list(opener, list);
            }
        }
    }

    fn generic(&mut self, previous: Option<Generic>, are_defaults_allowed: bool) -> Result<Generic> {
        let start = self.token.start();
        let name = self.name(None)?;
        let is_pack = self.eat(Kind::Ellipsis);
        if !is_pack && previous.is_some_and(|previous| previous.is_pack) {
            return Err(self.missing(self.token.span, "Generic types come before generic type packs"));
        }
        let default = if are_defaults_allowed && self.eat(Kind::Assign) {
            Some(if is_pack { self.default_pack()? } else { TypeArgument::Type(self.annotation()?) })
        } else if previous.is_some_and(|previous| previous.default.is_some()) {
            let what = if is_pack { "type pack" } else { "type" };
            return Err(self.missing(self.token.span, format_args!("Expected default {what} after {what} name")));
        } else {
            None
        };
        Ok(Generic { name, is_pack, default, span: self.span_from(start) })
    }

    fn default_pack(&mut self) -> Result<TypeArgument> {
        let argument = match self.token.kind {
            // Even the mistaken type cannot start with a separator here.
            Kind::Bar | Kind::Ampersand => TypeArgument::Type(self.simple_type()?),
            _ => self.type_argument(false)?,
        };
        match argument {
            TypeArgument::Pack(_) => Ok(argument),
            TypeArgument::Type(found) => {
                Err(Failure::new(self.nodes[found].span, "Expected type pack after '=', got type"))
            }
        }
    }
}
