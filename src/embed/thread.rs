//! What each thread knows of the Toy code that it is running.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int};
use std::ptr;
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering};

use super::call_index::CallIndex;
use super::{Location, RuntimeError, RuntimeErrorKind};

/// The prelude's `Thread`, which says what the fields mean.
#[repr(C)]
pub(super) struct Thread {
    floor: AtomicI64,
    guard: usize,
    cleanups: usize,
    stack: [usize; 2],
    ending: c_int,
    exit_status: c_int,
    file: *const c_char,
    line: u32,
    column: u32,
    call_index: *const CallIndex,
    message: [c_char; 1024],
    trace: [c_char; TRACE_BYTES],
    report: [c_char; 5200 + TRACE_BYTES],
}

const TRACE_BYTES: usize = 8192;
const RETURNED: c_int = 0;
const EXITED: c_int = 2;
const INTERRUPTED: c_int = 3;

thread_local! {
    // SAFETY: Zero is a valid value of every field.
    static THREAD: UnsafeCell<Thread> = const { UnsafeCell::new(unsafe { std::mem::zeroed() }) };
}

/// The stack floor of the thread that Ctrl-C interrupts. Raising it makes that thread's next stack check fail.
static INTERRUPTIBLE: AtomicPtr<AtomicI64> = AtomicPtr::new(ptr::null_mut());

pub(super) extern "C" fn current() -> *mut Thread {
    THREAD.with(UnsafeCell::get)
}

/// How this thread's latest call ended.
///
/// # Safety
/// A stub must just have returned, and its code must still be there.
pub(super) unsafe fn outcome() -> Result<(), RuntimeError> {
    // SAFETY: No Toy code is running on this thread just now, and a signal changes only the atomic floor.
    let thread = unsafe { &*current() };
    let kind = match thread.ending {
        RETURNED => return Ok(()),
        EXITED => RuntimeErrorKind::Exit(thread.exit_status),
        INTERRUPTED => RuntimeErrorKind::Interrupted,
        _ => RuntimeErrorKind::Fault,
    };
    // SAFETY: The prelude ends both texts with a 0, and the file's name is one of the code's constants.
    let [file, message, trace] =
        [thread.file, thread.message.as_ptr(), thread.trace.as_ptr()].map(|text| unsafe { CStr::from_ptr(text) });
    let location = Location { file: file.to_string_lossy().into(), line: thread.line, column: thread.column };
    let trace = trace.to_string_lossy().trim_start_matches('\n').into();
    Err(RuntimeError { kind, message: message.to_string_lossy().into(), location, trace })
}

/// Lets the traces of a call go through the code of other objects.
///
/// # Safety
/// The tables in the index must be live. No Toy code may be running on this thread.
pub(super) unsafe fn with_call_index<T>(index: &CallIndex, call: impl FnOnce() -> T) -> T {
    // SAFETY: Nothing else is using this field.
    let set = |index| unsafe { (*current()).call_index = index };
    set(ptr::from_ref(index));
    let result = call();
    set(ptr::null());
    result
}

/// While it lives, Ctrl-C stops the interruptible code on the thread that made it, and not the process.
pub(super) struct Interrupts(*mut Thread);

impl Interrupts {
    pub(super) fn catch() -> Self {
        INTERRUPTIBLE.store(current().cast(), Ordering::SeqCst);
        // SAFETY: The handler only stores to an atomic. With no `SA_RESTART`, it also ends a wait for input.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = raise_floor as *const () as usize;
            libc::sigaction(libc::SIGINT, &action, ptr::null_mut());
        }
        Self(current())
    }

    pub(super) fn thread(&self) -> *mut Thread {
        self.0
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        INTERRUPTIBLE.store(ptr::null_mut(), Ordering::SeqCst);
    }
}

extern "C" fn raise_floor(_signal: c_int) {
    // SAFETY: The pointer is null unless an `Interrupts` is alive, and so its thread.
    if let Some(floor) = unsafe { INTERRUPTIBLE.load(Ordering::SeqCst).as_ref() } {
        floor.store(-1, Ordering::Relaxed);
    }
}

#[test]
fn the_prelude_agrees_on_the_layout() {
    use std::mem::offset_of;
    let analysis = crate::analysis::Analysis::new(Default::default());
    let theirs = analysis.program().types.structs.values().find(|it| it.name.as_deref() == Some("Thread")).unwrap();
    let offset = |name| theirs.fields.iter().find(|field| &*field.name == name).unwrap().offset as usize;
    let ours =
        [offset_of!(Thread, floor), offset_of!(Thread, ending), offset_of!(Thread, file), offset_of!(Thread, message)];
    assert_eq!(["floor", "ending", "position", "message"].map(offset), ours);
    assert_eq!(theirs.layout.size as usize, size_of::<Thread>());
}
