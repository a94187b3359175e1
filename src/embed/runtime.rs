//! Calls between Rust and hosted code, in both directions.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::shape::Signature;
use super::values::{FromToy, HostFunction, Reader, Writer};
use super::{Location, RuntimeError, RuntimeErrorKind, thread};
use crate::analysis::Analysis;
use crate::jit::{Jit, lock, streams};
use crate::mir::External;
use crate::mir::build::hosting::RESULT_WORDS;
use crate::plan::host_entry_symbol;
use crate::typed::FunctionId;

/// A host function with its types erased.
#[derive(Clone)]
pub struct Host {
    pub(super) name: String,
    pub(super) signature: Signature,
    function: Arc<Erased>,
}

/// It trusts the words to suit the signature, so only `call_host` may call it.
type Erased = dyn Fn(&mut Reader, &mut Writer) -> Result<(), String> + Send + Sync;

impl Host {
    pub fn new<Parameters, F: HostFunction<Parameters>>(name: &str, function: F) -> Self {
        // SAFETY: A program is linked to a host function only if their signatures agree.
        let function = move |reader: &mut Reader, writer: &mut Writer| unsafe { function.call(reader, writer) };
        Self { name: name.into(), signature: F::signature(), function: Arc::new(function) }
    }

    fn run(&self, reader: &mut Reader, writer: &mut Writer) -> Result<(), String> {
        match panic::catch_unwind(AssertUnwindSafe(|| (self.function)(reader, writer))) {
            Ok(result) => result.map_err(|error| format!("`{}` failed: {error}", self.name)),
            Err(payload) => Err(format!("`{}` panicked: {}", self.name, panic_message(&*payload))),
        }
    }
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    payload.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("no message")
}

/// Strings that Toy can point to, each with its final 0.
type Strings = FxHashSet<Vec<u8>>;

/// The generated function through which Rust calls a Toy function. It unpacks the arguments and catches errors.
#[derive(Debug)]
pub(super) struct Stub {
    code: StubCode,
    /// Where the Toy function is, for the errors that Rust finds before or after the call.
    location: Location,
}

type StubCode = unsafe extern "C" fn(words: *mut u64);

impl Stub {
    fn fault(&self, message: &str) -> RuntimeError {
        RuntimeError {
            kind: RuntimeErrorKind::Fault,
            message: message.into(),
            location: self.location.clone(),
            trace: "".into(),
        }
    }
}

/// Hosted code, and all that it needs when it runs.
pub(super) struct Runtime {
    pub jit: Jit,
    pub hosts: Vec<Host>,
    /// If the code has variables that threads would share, a call holds this lock.
    pub globals_lock: Option<Mutex<()>>,
    /// If the code can keep a string beyond the call that gave it, strings are copied here.
    pub interned_strings: Option<Mutex<Strings>>,
    pub prints: bool,
}

/// A call from Rust that has not yet returned.
pub struct Call<'a> {
    runtime: &'a Runtime,
    strings: RefCell<Strings>,
    outer: Option<&'a Call<'a>>,
}

thread_local! {
    static INNERMOST: Cell<*const c_void> = const { Cell::new(ptr::null()) };
}

impl Runtime {
    pub fn new(hosts: Vec<Host>) -> Result<Self, String> {
        let jit = Jit::new()?;
        jit.define(External::HostThread.name(), thread::current as *const c_void)?;
        jit.define(External::HostCall.name(), call_host as *const c_void)?;
        Ok(Self { jit, hosts, globals_lock: None, interned_strings: None, prints: false })
    }

    pub fn stub(&self, analysis: &Analysis, function: FunctionId) -> Result<Stub, String> {
        let address = self.jit.lookup(&host_entry_symbol(function))?;
        // SAFETY: Every stub has this signature.
        let code = unsafe { std::mem::transmute::<NonNull<c_void>, StubCode>(address) };
        Ok(Stub { code, location: Location::of(analysis.sources(), analysis.program()[function].span) })
    }

    /// Writes the arguments, makes the call, and reads the result while its strings are still there.
    ///
    /// # Safety
    /// The stub must be one of this runtime's, and the arguments must suit it.
    pub unsafe fn call<R>(
        &self,
        stub: &Stub,
        write: impl FnOnce(&mut Writer),
        read: impl FnOnce(&mut Reader) -> R,
    ) -> Result<R, RuntimeError> {
        // SAFETY: An outer call is still on this thread's stack.
        let call = Call { runtime: self, strings: RefCell::default(), outer: unsafe { innermost() } };
        let _guard = self.globals_lock.as_ref().filter(|_| !call.is_reentrant()).map(lock);
        let mut writer = Writer::new(&call);
        write(&mut writer);
        if writer.has_oversized_array {
            return Err(stub.fault("the product of an array's lengths does not fit a `long`"));
        }
        writer.words.resize(writer.words.len().max(RESULT_WORDS), 0);
        let outer = INNERMOST.replace((&raw const call).cast());
        // SAFETY: The caller vouches for the arguments. A stub always returns, and never unwinds.
        let outcome = unsafe {
            (stub.code)(writer.words.as_mut_ptr());
            thread::outcome()
        };
        INNERMOST.set(outer);
        self.flush();
        let has_lost_output = self.prints && streams::take_output_error();
        match outcome {
            Ok(()) | Err(RuntimeError { kind: RuntimeErrorKind::Exit(_), .. }) if has_lost_output => {
                Err(stub.fault("cannot write to standard output"))
            }
            Ok(()) => Ok(read(&mut Reader(writer.words.as_ptr()))),
            Err(error) => Err(error),
        }
    }

    /// Runs top-level code and `main`, and gives the exit status.
    ///
    /// # Safety
    /// The stub must be that of a program's top-level code in this runtime.
    pub unsafe fn call_main(&self, stub: &Stub, arguments: &[&str]) -> Result<i32, RuntimeError> {
        let mut argv = vec![ptr::null()];
        let write = |writer: &mut Writer| {
            argv.extend(arguments.iter().map(|argument| writer.call.intern(argument.as_bytes())));
            writer.words.extend([argv.len() as u64, argv.as_ptr() as u64]);
        };
        // SAFETY: Top-level code takes `argc` and `argv`, never reads the program's name, and gives an `int`.
        unsafe { self.call(stub, write, |reader| i32::read(reader)) }
    }

    /// What Toy printed waits in C's buffer, and must come out before anything that Rust prints next.
    fn flush(&self) {
        if self.prints {
            streams::flush();
        }
    }
}

impl Call<'_> {
    /// Whether an outer call on this thread is running the same program.
    fn is_reentrant(&self) -> bool {
        std::iter::successors(self.outer, |call| call.outer).any(|call| ptr::eq(call.runtime, self.runtime))
    }

    /// A copy of some text, with a final 0, that lasts as long as Toy could use it.
    pub(super) fn intern(&self, text: &[u8]) -> *const u8 {
        let intern_in = |strings: &mut Strings| {
            let copy = [text, b"\0"].concat();
            let start = strings.get(&copy).unwrap_or(&copy).as_ptr();
            strings.insert(copy);
            start
        };
        match &self.runtime.interned_strings {
            Some(strings) => intern_in(&mut lock(strings)),
            None => intern_in(&mut self.strings.borrow_mut()),
        }
    }
}

/// # Safety
/// The result must not be used once that call has returned.
unsafe fn innermost<'a>() -> Option<&'a Call<'a>> {
    // SAFETY: `call` sets the pointer only while its call is alive.
    unsafe { INNERMOST.get().cast::<Call>().as_ref() }
}

/// Toy calls every host function through this. It reports a failure by returning, so that the jump which follows
/// skips no Rust frame.
unsafe extern "C" fn call_host(index: usize, words: *mut u64) -> c_int {
    // SAFETY: Toy code runs only inside a call.
    let call = unsafe { innermost() }.expect("there is a call");
    call.runtime.flush();
    let mut writer = Writer::new(call);
    let result = call.runtime.hosts[index].run(&mut Reader(words), &mut writer);
    if let Err(complaint) = &result {
        writer.text(complaint.as_bytes());
    }
    // SAFETY: There is room for any result, or for a string.
    unsafe { words.copy_from_nonoverlapping(writer.words.as_ptr(), writer.words.len().min(RESULT_WORDS)) };
    result.is_err().into()
}
