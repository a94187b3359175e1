//! Running a whole program as this process.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use super::{Jit, Loaded};
use crate::compile::{Compilation, Image};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::Plan;
use crate::timings::measure;

type Main = unsafe extern "C" fn(c_int, *mut *mut c_char) -> c_int;

pub enum RunError {
    /// The program needs things from outside that it cannot have.
    Undefined(Vec<Diagnostic>),
    Failed(String),
}

impl From<String> for RunError {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

/// A JIT for a whole program. It is never freed, since C may hold on to the program's data, as `setvbuf` does.
pub fn for_process() -> Result<&'static Jit, String> {
    Ok(Box::leak(Box::new(measure("link", Jit::new)?)))
}

/// Runs a program, and gives its exit status. `before_main` is called when it is linked.
///
/// The program takes the process over, as a built one would: it may exit, and it sets signal handlers.
/// What the C functions that it declares do is outside Toy's guarantees, and so this is not for hosts.
pub fn run(
    jit: &'static Jit,
    image: &Image,
    arguments: Vec<CString>,
    before_main: impl FnOnce(),
) -> Result<i32, String> {
    jit.load(image)?;
    let main = measure("link", || jit.lookup("main"))?;
    let argc = arguments.len() as c_int;
    let mut argv: Vec<_> = arguments.into_iter().map(CString::into_raw).chain([ptr::null_mut()]).collect();
    before_main();
    end_when_output_closes();
    // SAFETY: `main` is the checked program's, which takes these arguments or none. They are never freed.
    unsafe {
        let status = std::mem::transmute::<NonNull<c_void>, Main>(main)(argc, argv.as_mut_ptr());
        libc::fflush(ptr::null_mut());
        Ok(status)
    }
}

/// Rust ignores SIGPIPE, but a built program would end by it.
pub fn end_when_output_closes() {
    // SAFETY: The default action runs none of our code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

impl Jit {
    /// An error at the declaration of each C function or variable that is reached and cannot be found.
    pub fn undefined(&self, plan: &Plan) -> Vec<Diagnostic> {
        let error = |(name, span)| {
            Diagnostic::new(Code::UndefinedInC, span, format!("`{name}` is not defined, here or in the C library"))
                .help("define it, or name the `.so` file or the `-l` library that does")
        };
        plan.externals().filter(|(name, _)| !self.can_resolve(name)).map(error).collect()
    }

    /// Compiles a program for this machine, and adds its object, with its globals ready for use.
    pub fn add(&self, compilation: &Compilation) -> Result<Loaded<'_>, String> {
        self.load(&compilation.image().map_err(|error| error.to_string())?)
    }

    fn load(&self, image: &Image) -> Result<Loaded<'_>, String> {
        for (symbol, size) in &image.mapped_globals {
            self.define_zeroed(symbol, *size as usize)?;
        }
        // SAFETY: An image's object is LLVM's own, for this machine, and has no thread-local variables.
        let loaded = measure("link", || unsafe { self.add_object(image.object()) })?;
        if let Some(symbol) = image.constructor() {
            let constructor = self.lookup(symbol)?;
            // SAFETY: It takes nothing, and only writes the object's globals, which no code has used yet.
            unsafe { std::mem::transmute::<NonNull<c_void>, unsafe extern "C" fn()>(constructor)() };
        }
        Ok(loaded)
    }
}
