//! Zeroed memory that the system commits a page at a time.

use std::ffi::c_void;
use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Where to ask for the next region: far from where the system puts other mappings. Older JIT
/// linkers map an object's sections one by one, and those must stay within 2 GB of each other.
static NEXT_ADDRESS: AtomicUsize = AtomicUsize::new(1 << 44);
const SPACING: usize = 1 << 21;

pub(super) struct Region {
    start: NonNull<c_void>,
    size: usize,
}

impl Region {
    pub(super) fn map(size: usize) -> io::Result<Self> {
        let size = size.max(1);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let hint = NEXT_ADDRESS.fetch_add(size.saturating_add(SPACING), Ordering::Relaxed);
        let hint = ptr::without_provenance_mut(hint);
        // SAFETY: The address is only a hint, so the new mapping replaces no other.
        let start = unsafe { libc::mmap(hint, size, access, flags, -1, 0) };
        let start = NonNull::new(start).filter(|_| start != libc::MAP_FAILED);
        start.map(|start| Self { start, size }).ok_or_else(io::Error::last_os_error)
    }

    pub(super) fn start(&self) -> NonNull<c_void> {
        self.start
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: The mapping is ours, and the code that used it is gone.
        unsafe { libc::munmap(self.start.as_ptr(), self.size) };
    }
}
