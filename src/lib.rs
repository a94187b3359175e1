//! A compiler for Toy and Kaleidoscope.
