//! The Luwu parser and bytecode compiler.
