//! The luwu command.
