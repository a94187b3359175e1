//! C's standard streams, which Toy code reads and writes.

use std::ptr;
use std::time::Duration;

use libc::FILE;

unsafe extern "C" {
    static mut stdin: *mut FILE;
    static mut stdout: *mut FILE;
}

pub fn flush() {
    // SAFETY: The stream is open for as long as the process runs.
    unsafe { libc::fflush(stdout) };
}

/// Forgets an end of input, or an interrupted read or write.
pub fn clear_errors() {
    // SAFETY: The streams are open for as long as the process runs.
    unsafe { [stdin, stdout].into_iter().for_each(|stream| libc::clearerr(stream)) };
}

/// Standard input, shared with the running code: each gets the lines that the other has not taken.
pub struct SharedInput(());

impl SharedInput {
    /// Nothing may have read the stream yet. It gets no buffer, so that `is_ready` can ask the system.
    pub fn new() -> Self {
        // SAFETY: The stream is open, and is given no memory.
        unsafe { libc::setvbuf(stdin, ptr::null_mut(), libc::_IONBF, 0) };
        Self(())
    }

    /// The next line with its line end, or nothing at the end of the input.
    pub fn read_line(&self) -> Vec<u8> {
        let mut line = Vec::new();
        // SAFETY: The stream is open.
        while let Ok(byte) = u8::try_from(unsafe { libc::fgetc(stdin) }) {
            line.push(byte);
            if byte == b'\n' {
                break;
            }
        }
        line
    }

    /// Puts back what was read. glibc takes any amount.
    pub fn unread(&self, bytes: &[u8]) {
        for &byte in bytes.iter().rev() {
            // SAFETY: The stream is open.
            unsafe { libc::ungetc(byte.into(), stdin) };
        }
    }

    /// Whether more input, or its end, comes within some time.
    pub fn is_ready(&self, patience: Duration) -> bool {
        let mut request = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
        // SAFETY: There is one request, and it is live.
        unsafe { libc::poll(&mut request, 1, patience.as_millis() as i32) > 0 }
    }
}
