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
use super::{Jit, lock, streams, thread};
use crate::codegen::Plan;
use crate::codegen::hosting::{CALL_FUNCTION, RESULT_WORDS, THREAD_FUNCTION, entry_point_symbol};
use crate::compile::Compilation;
use crate::embed::RuntimeError;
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
type Texts = FxHashSet<Vec<u8>>;

pub(super) type EntryPoint = unsafe extern "C" fn(words: *mut u64);

/// Hosted code, and all that it needs when it runs.
pub(super) struct Runtime {
    pub jit: Jit,
    pub hosts: Vec<Host>,
    /// For code with variables that threads would share: held by the one that is running it.
    pub turn: Option<Mutex<()>>,
    /// For code that can keep a string beyond the call that gave it.
    pub lasting_texts: Option<Mutex<Texts>>,
    pub prints: bool,
}

/// A call from Rust that has not yet returned.
pub struct Call<'a> {
    runtime: &'a Runtime,
    texts: RefCell<Texts>,
    outer: Option<&'a Call<'a>>,
}

thread_local! {
    static INNERMOST: Cell<*const c_void> = const { Cell::new(ptr::null()) };
}

impl Runtime {
    pub fn new(hosts: Vec<Host>) -> Result<Self, String> {
        let jit = Jit::new()?;
        jit.define(THREAD_FUNCTION, thread::current as *const c_void)?;
        jit.define(CALL_FUNCTION, call_host as *const c_void)?;
        Ok(Self { jit, hosts, turn: None, lasting_texts: None, prints: false })
    }

    pub fn entry_point(&self, function: FunctionId) -> Result<EntryPoint, String> {
        let address = self.jit.lookup(&entry_point_symbol(function))?;
        // SAFETY: Every entry point has this signature.
        Ok(unsafe { std::mem::transmute::<NonNull<c_void>, EntryPoint>(address) })
    }

    /// Compiles a hosted plan, and adds it.
    pub fn add(&self, plan: Plan) -> Result<(), String> {
        let compilation = Compilation::of_plan(plan, None).expect("this processor is a known one");
        self.jit.add(&compilation)
    }

    /// Writes the arguments, makes the call, and reads the result while its strings are still there.
    ///
    /// # Safety
    /// The entry point must be one of this runtime's, and the arguments must suit it.
    pub unsafe fn enter<R>(
        &self,
        entry_point: EntryPoint,
        write: impl FnOnce(&mut Writer),
        read: impl FnOnce(&mut Reader) -> R,
    ) -> Result<R, RuntimeError> {
        // SAFETY: An outer call is still on this thread's stack.
        let call = Call { runtime: self, texts: RefCell::default(), outer: unsafe { innermost() } };
        let _turn = self.turn.as_ref().filter(|_| !call.is_reentrant()).map(lock);
        let mut writer = Writer { words: Default::default(), call: &call };
        write(&mut writer);
        writer.words.resize(writer.words.len().max(RESULT_WORDS), 0);
        let outer = INNERMOST.replace((&raw const call).cast());
        // SAFETY: The caller vouches for the arguments. An entry point always returns, and never unwinds.
        let outcome = unsafe {
            entry_point(writer.words.as_mut_ptr());
            thread::outcome()
        };
        INNERMOST.set(outer);
        self.flush();
        outcome.map(|()| read(&mut Reader(writer.words.as_ptr())))
    }

    /// Runs top-level code and `main`, and gives the exit status.
    ///
    /// # Safety
    /// The entry point must be that of a program's entry in this runtime.
    pub unsafe fn enter_main(&self, entry_point: EntryPoint, arguments: &[&str]) -> Result<i32, RuntimeError> {
        let mut argv = vec![ptr::null()];
        let write = |writer: &mut Writer| {
            argv.extend(arguments.iter().map(|argument| writer.call.keep(argument.as_bytes())));
            writer.words.extend([argv.len() as u64, argv.as_ptr() as u64]);
        };
        // SAFETY: An entry takes `argc` and `argv`, never reads the program's name, and gives an `int`.
        unsafe { self.enter(entry_point, write, |reader| i32::read(reader)) }
    }

    /// C buffers what Toy prints, and Rust is about to have its turn.
    fn flush(&self) {
        if self.prints {
            streams::flush();
        }
    }
}

impl Call<'_> {
    /// Whether this thread is in the same code already, further out.
    fn is_reentrant(&self) -> bool {
        std::iter::successors(self.outer, |call| call.outer).any(|call| ptr::eq(call.runtime, self.runtime))
    }

    /// A copy of some text, with a final 0, that lasts as long as Toy could use it.
    pub(super) fn keep(&self, text: &[u8]) -> *const u8 {
        let keep_in = |texts: &mut Texts| {
            let copy = [text, b"\0"].concat();
            let start = texts.get(&copy).unwrap_or(&copy).as_ptr();
            texts.insert(copy);
            start
        };
        match &self.runtime.lasting_texts {
            Some(texts) => keep_in(&mut lock(texts)),
            None => keep_in(&mut self.texts.borrow_mut()),
        }
    }
}

/// # Safety
/// The result must not be used once that call has returned.
unsafe fn innermost<'a>() -> Option<&'a Call<'a>> {
    // SAFETY: `enter` sets the pointer only while its call is alive.
    unsafe { INNERMOST.get().cast::<Call>().as_ref() }
}

/// The way from Toy to a host function. A failure returns to Toy, which jumps from there, over no Rust frame.
unsafe extern "C" fn call_host(index: usize, words: *mut u64) -> c_int {
    // SAFETY: Toy code runs only inside a call.
    let call = unsafe { innermost() }.expect("there is a call");
    call.runtime.flush();
    let mut writer = Writer { words: Default::default(), call };
    let result = call.runtime.hosts[index].run(&mut Reader(words), &mut writer);
    if let Err(complaint) = &result {
        writer.text(complaint.as_bytes());
    }
    // SAFETY: There is room for any result, or for a string.
    unsafe { words.copy_from_nonoverlapping(writer.words.as_ptr(), writer.words.len().min(RESULT_WORDS)) };
    result.is_err().into()
}
