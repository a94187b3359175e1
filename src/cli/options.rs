//! The options of the commands that generate code.
