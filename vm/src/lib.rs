//! The Luwu virtual machine.
