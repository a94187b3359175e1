//! Toy's objects among other people's code and tools.

mod abi;
mod command;
mod debugger;
mod examples;
mod folder;
mod header;
mod objects;
mod recover;
mod signatures;
