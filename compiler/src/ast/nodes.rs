//! The arrays that hold the tree, and the typed indices into them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use super::{
    Arm, Attribute, Expression, ExpressionKind, Function, Generic, Item, Member, Method, NumericLoop, Pack, PackEntry,
    Statement, Type, TypeArgument, Variable,
};

/// One node of type `T`.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    fn new(index: usize) -> Id<T> {
        Id(index as u32, PhantomData)
    }

    /// Its position among the nodes of its type, for tables that keep a fact about each.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.0)
    }
}

/// A run of nodes of type `T`.
pub struct List<T> {
    start: Id<T>,
    end: Id<T>,
}

impl<T> List<T> {
    fn new(range: Range<usize>) -> List<T> {
        List { start: Id::new(range.start), end: Id::new(range.end) }
    }

    fn range(self) -> Range<usize> {
        self.start.index()..self.end.index()
    }

    /// How many nodes it has.
    pub fn len(self) -> usize {
        self.range().len()
    }

    /// Whether it has no nodes.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The id of each node.
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator {
        self.range().map(Id::new)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List::new(0..0)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}..{:?}", self.start, self.end)
    }
}

/// A type that [`Nodes`] holds.
pub trait Node: Copy + sealed::Stored {}

mod sealed {
    pub trait Stored: Sized {
        fn array(nodes: &super::Nodes) -> &Vec<Self>;
        fn array_mut(nodes: &mut super::Nodes) -> &mut Vec<Self>;
    }
}

macro_rules! node_arrays {
    ($($array:ident: $node:ty,)*) => {
        /// The nodes of a tree, in one array for each type.
        #[derive(Clone, Debug, Default)]
        pub struct Nodes {
            $($array: Vec<$node>,)*
        }

        $(
            impl Node for $node {}

            impl sealed::Stored for $node {
                #[inline]
                fn array(nodes: &Nodes) -> &Vec<Self> {
                    &nodes.$array
                }

                #[inline]
                fn array_mut(nodes: &mut Nodes) -> &mut Vec<Self> {
                    &mut nodes.$array
                }
            }
        )*
    };
}

node_arrays! {
    arms: Arm,
    attributes: Attribute,
    expression_lists: Id<Expression>,
    expressions: Expression,
    functions: Function,
    generics: Generic,
    items: Item,
    members: Member,
    methods: Method,
    numeric_loops: NumericLoop,
    pack_entries: PackEntry,
    packs: Pack,
    statements: Statement,
    type_arguments: TypeArgument,
    type_lists: Id<Type>,
    types: Type,
    variables: Variable,
}

impl Nodes {
    /// Every node of one type.
    pub fn all<T: Node>(&self) -> List<T> {
        self.since(0)
    }

    /// The expression inside any parentheses and casts around it.
    pub fn unwrapped(&self, mut expression: Id<Expression>) -> Id<Expression> {
        while let ExpressionKind::Parenthesized(inner) | ExpressionKind::Cast { inner, .. } = self[expression].kind {
            expression = inner;
        }
        expression
    }

    pub(crate) fn count<T: Node>(&self) -> usize {
        T::array(self).len()
    }

    /// The nodes added since there were `count` of them.
    pub(crate) fn since<T: Node>(&self, count: usize) -> List<T> {
        List::new(count..self.count::<T>())
    }

    #[inline]
    pub(crate) fn push<T: Node>(&mut self, node: T) -> Id<T> {
        let array = T::array_mut(self);
        array.push(node);
        Id::new(array.len() - 1)
    }

    pub(crate) fn truncate<T: Node>(&mut self, count: usize) {
        T::array_mut(self).truncate(count);
    }

    /// Moves over the nodes that `other` has gained since it had `count` of them.
    pub(crate) fn take_from<T: Node>(&mut self, other: &mut Nodes, count: usize) -> List<T> {
        let start = self.count::<T>();
        T::array_mut(self).extend_from_slice(&T::array(other)[count..]);
        other.truncate::<T>(count);
        self.since(start)
    }
}

impl<T: Node> Index<Id<T>> for Nodes {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::array(self)[id.index()]
    }
}

impl<T: Node> IndexMut<Id<T>> for Nodes {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut T::array_mut(self)[id.index()]
    }
}

impl<T: Node> Index<List<T>> for Nodes {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::array(self)[list.range()]
    }
}
