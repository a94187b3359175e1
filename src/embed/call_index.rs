//! The calls in all the REPL's entries, so that a trace need not search the table of each.

use std::ffi::c_void;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

/// The prelude's `find_chain` calls the first field.
#[repr(C)]
pub(super) struct CallIndex {
    find: extern "C" fn(&Self, usize, &mut usize),
    /// The address of the chain of sites for each return address.
    pub chains: FxHashMap<usize, usize>,
}

impl CallIndex {
    pub fn new() -> Self {
        extern "C" fn find(index: &CallIndex, return_address: usize, chain: &mut usize) {
            *chain = index.chains.get(&return_address).copied().unwrap_or(0);
        }
        Self { find, chains: FxHashMap::default() }
    }
}

/// The return address and the chain of each call in a table of sites. `plan/sites.rs` has the layout.
///
/// # Safety
/// The table must be live and linked.
pub(super) unsafe fn calls_in(table: NonNull<c_void>) -> Vec<(usize, usize)> {
    let table = table.as_ptr().expose_provenance();
    // SAFETY: Only the header and the calls are read, and they are made of `int`s.
    let int_at = |address| unsafe { std::ptr::with_exposed_provenance::<i32>(address).read() } as isize;
    let follow = |address: usize| address.wrapping_add_signed(int_at(address));
    let rows = (follow(table)..follow(table + 4)).step_by(8).filter(|&row| int_at(row) != 0);
    rows.map(|row| (follow(row), table.wrapping_add_signed(int_at(row + 4)))).collect()
}
