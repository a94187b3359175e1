//! Calls between Rust and hosted code, in both directions.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, OnceLock};

use super::shape::Signature;
use super::values::{FromToy, HostFunction, Reader, Writer};
use super::{Location, RuntimeError, RuntimeErrorKind, thread};
use crate::analysis::Analysis;
use crate::jit::{Jit, lock, streams};
use crate::mir::build::hosting::RESULT_WORDS;
use crate::mir::{External, Instance};
use crate::plan::{Plan, host_entry_symbol};
use crate::typed::{self, FunctionId};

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

/// The generated function through which Rust calls a Toy function. It unpacks the arguments and catches errors.
#[derive(Debug)]
pub(super) struct Stub {
    code: StubCode,
    /// Where the Toy function is, for the errors that Rust finds before or after the call.
    location: Location,
}

type StubCode = unsafe extern "C" fn(words: *mut u64, take: Take, context: *mut c_void);
type Take = unsafe extern "C" fn(words: *const u64, context: *mut c_void, _: usize);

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
    /// Frees what the globals hold.
    pub destructor: Option<unsafe extern "C" fn()>,
    pub prints: bool,
    /// The prelude's `find_lost_output`, if the code opens files.
    find_lost_output: OnceLock<Stub>,
}

/// A call from Rust that has not yet returned.
pub struct Call<'a> {
    runtime: &'a Runtime,
    /// What the latest host function gave, which Toy copies once that has returned.
    host_result: RefCell<Writer>,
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
        Ok(Self { jit, hosts, globals_lock: None, destructor: None, prints: false, find_lost_output: OnceLock::new() })
    }

    pub fn stub(&self, analysis: &Analysis, function: FunctionId) -> Result<Stub, String> {
        let address = self.jit.lookup(&host_entry_symbol(function))?;
        // SAFETY: Every stub has this signature.
        let code = unsafe { std::mem::transmute::<NonNull<c_void>, StubCode>(address) };
        Ok(Stub { code, location: Location::of(analysis.sources(), analysis.program()[function].span) })
    }

    pub fn find_destructor(&mut self, plan: &Plan) -> Result<(), String> {
        let address = self.jit.lookup(&plan.symbol(Instance::Destructor))?;
        // SAFETY: That is its signature.
        self.destructor = Some(unsafe { std::mem::transmute::<NonNull<c_void>, unsafe extern "C" fn()>(address) });
        Ok(())
    }

    /// If an object that has been added opens files, each call from now on ends by flushing them.
    pub fn watch_files(&self, analysis: &Analysis, plan: &Plan) -> Result<(), String> {
        let function = plan.program.runtime_function(typed::Runtime::FindLostOutput);
        if plan.mir.index_of(Instance::HostEntry(function)).is_some() {
            _ = self.find_lost_output.set(self.stub(analysis, function)?);
        }
        Ok(())
    }

    /// Writes the arguments, makes the call, and reads the result before Toy drops it.
    ///
    /// # Safety
    /// The stub must be one of this runtime's, and the arguments must suit it.
    pub unsafe fn call<R>(
        &self,
        stub: &Stub,
        write: impl FnOnce(&mut Writer),
        read: impl Fn(&mut Reader) -> R,
    ) -> Result<R, RuntimeError> {
        // SAFETY: An outer call is still on this thread's stack.
        let call = Call { runtime: self, host_result: RefCell::default(), outer: unsafe { innermost() } };
        let _guard = self.globals_lock.as_ref().filter(|_| !call.is_reentrant()).map(lock);
        let mut writer = Writer::default();
        write(&mut writer);
        if writer.has_oversized_array {
            return Err(stub.fault("the product of an array's lengths does not fit a `long`"));
        }
        // SAFETY: The caller vouches for the stub and the arguments.
        let outcome = unsafe { call.enter(stub, &mut writer, read) };
        self.flush();
        let has_lost_output = self.prints && streams::take_output_error();
        match outcome {
            Ok(_) | Err(RuntimeError { kind: RuntimeErrorKind::Exit(_), .. }) if has_lost_output => {
                Err(stub.fault("cannot write to standard output"))
            }
            Ok(_) | Err(RuntimeError { kind: RuntimeErrorKind::Exit(_), .. }) => {
                call.lost_file_output().map_or(outcome, |message| Err(stub.fault(&message)))
            }
            Err(_) => outcome,
        }
    }

    /// Runs top-level code and `main`, and gives the exit status.
    ///
    /// # Safety
    /// The stub must be that of a program's top-level code in this runtime.
    pub unsafe fn call_main(&self, stub: &Stub, arguments: &[&str]) -> Result<i32, RuntimeError> {
        let texts: Vec<_> = arguments.iter().map(|argument| [argument.as_bytes(), b"\0"].concat()).collect();
        let argv: Vec<_> = [ptr::null()].into_iter().chain(texts.iter().map(Vec::as_ptr)).collect();
        let write = |writer: &mut Writer| writer.words.extend([argv.len() as u64, argv.as_ptr() as u64]);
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

impl Drop for Runtime {
    fn drop(&mut self) {
        if let Some(destructor) = self.destructor {
            // SAFETY: No call is running, none will, and the JIT still has the code.
            unsafe { destructor() }
        }
    }
}

impl Call<'_> {
    /// # Safety
    /// The stub must be one of the runtime's, and the arguments must suit it.
    unsafe fn enter<R>(
        &self,
        stub: &Stub,
        arguments: &mut Writer,
        read: impl Fn(&mut Reader) -> R,
    ) -> Result<R, RuntimeError> {
        arguments.words.resize(arguments.words.len().max(RESULT_WORDS), 0);
        let mut result = None;
        let mut take: &mut dyn FnMut(&mut Reader) = &mut |reader| result = Some(read(reader));
        let outer = INNERMOST.replace(ptr::from_ref(self).cast());
        // SAFETY: The caller vouches for the arguments. A stub always returns, and never unwinds.
        let outcome = unsafe {
            (stub.code)(arguments.words.as_mut_ptr(), take_result, (&raw mut take).cast());
            thread::outcome()
        };
        INNERMOST.set(outer);
        outcome.map(|()| result.expect("a call that returns gives its result"))
    }

    /// Flushes the open files, and gives the message for one that has failed. An outer call may yet ask for itself.
    fn lost_file_output(&self) -> Option<String> {
        let stub = self.runtime.find_lost_output.get().filter(|_| !self.is_reentrant())?;
        let (mut message, mut arguments) = ([0_u8; 1000], Writer::default());
        arguments.words.extend([message.as_mut_ptr() as u64, message.len() as u64]);
        // SAFETY: It takes a `char` array of that length, and gives a `bool`.
        let is_lost = unsafe { self.enter(stub, &mut arguments, |reader| bool::read(reader)) }.ok()?;
        let message = CStr::from_bytes_until_nul(&message).ok().filter(|_| is_lost)?;
        Some(message.to_string_lossy().into())
    }

    /// Whether an outer call on this thread is running the same program.
    fn is_reentrant(&self) -> bool {
        std::iter::successors(self.outer, |call| call.outer).any(|call| ptr::eq(call.runtime, self.runtime))
    }
}

/// A stub calls this with its result, and the closure that `call` gave it as the context.
unsafe extern "C" fn take_result(words: *const u64, context: *mut c_void, _: usize) {
    // SAFETY: The closure is on the stack of `call`, which is waiting for the stub.
    let take = unsafe { &mut *context.cast::<&mut dyn FnMut(&mut Reader)>() };
    take(&mut Reader(words));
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
    let mut writer = Writer::default();
    let result = call.runtime.hosts[index].run(&mut Reader(words), &mut writer);
    // The complaint is used where it is, as a string of C's.
    let has_failed = result.map_err(|complaint| writer.string(complaint + "\0")).is_err();
    // SAFETY: There is room for any result, or for a string.
    unsafe { words.copy_from_nonoverlapping(writer.words.as_ptr(), writer.words.len().min(RESULT_WORDS)) };
    call.host_result.replace(writer);
    has_failed.into()
}
