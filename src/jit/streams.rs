//! C's standard streams, which Toy code reads and writes.

use std::time::Duration;
use std::{io, ptr};

use libc::FILE;

unsafe extern "C" {
    static mut stdin: *mut FILE;
    static mut stdout: *mut FILE;
    fn __fpurge(stream: *mut FILE);
}

/// Keeps a standard output that cannot be written from seeming to work. Rust would reopen a closed one as
/// `/dev/null` and ignores writes to a read-only one, so `build.rs` has the `toyc` command run this before Rust starts.
#[unsafe(no_mangle)]
extern "C" fn toyc_check_stdout() {
    // SAFETY: Nothing else is running yet, so nothing owns these descriptors.
    unsafe {
        let flags = libc::fcntl(libc::STDOUT_FILENO, libc::F_GETFL);
        if flags == -1 || flags & libc::O_ACCMODE == libc::O_RDONLY {
            libc::dup2(libc::open(c"/dev/full".as_ptr(), libc::O_WRONLY), libc::STDOUT_FILENO);
        }
    }
}

pub fn flush() {
    // SAFETY: The stream is open for as long as the process runs.
    unsafe { libc::fflush(stdout) };
}

/// Whether a write to standard output has failed since this was last asked.
pub fn take_output_error() -> bool {
    // SAFETY: The stream is open for as long as the process runs.
    unsafe {
        let has_failed = libc::ferror(stdout) != 0;
        libc::clearerr(stdout);
        has_failed
    }
}

/// Forgets an end of input, or an interrupted read.
pub fn clear_input_error() {
    // SAFETY: The stream is open for as long as the process runs.
    unsafe { libc::clearerr(stdin) };
}

/// Drops what C has read from standard input and the program has not used.
pub fn discard_input() {
    // SAFETY: The stream is open for as long as the process runs.
    unsafe { __fpurge(stdin) };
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

    /// The next line with its line end, or `None` at the end of the input.
    pub fn read_line(&self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        // SAFETY: The stream is open.
        while let Ok(byte) = u8::try_from(unsafe { libc::fgetc(stdin) }) {
            line.push(byte);
            if byte == b'\n' {
                break;
            }
        }
        // SAFETY: The stream is open.
        if unsafe { libc::ferror(stdin) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    }

    /// Puts back what was read. glibc takes any amount.
    pub fn unread(&self, bytes: &[u8]) {
        for &byte in bytes.iter().rev() {
            // SAFETY: The stream is open.
            unsafe { libc::ungetc(byte.into(), stdin) };
        }
    }

    /// Whether more input, or its end, comes within some time.
    pub fn is_ready(&self, timeout: Duration) -> bool {
        let mut request = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
        // SAFETY: There is one request, and it is live.
        unsafe { libc::poll(&mut request, 1, timeout.as_millis() as i32) > 0 }
    }
}
