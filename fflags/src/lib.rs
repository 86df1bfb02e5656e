//! Feature flags of the Luwu language.
