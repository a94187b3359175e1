//! Links finished objects into this process, so that `run` and `build` share all that comes before.

#![allow(unsafe_code)]

mod libraries;
mod program;
mod region;
pub mod streams;
#[cfg(test)]
mod tests;

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use llvm_sys::error::LLVMErrorRef;
use llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddObjectFileWithRT, LLVMOrcLLJITGetExecutionSession,
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITLookup, LLVMOrcLLJITMangleAndIntern, LLVMOrcLLJITRef,
};
use llvm_sys::orc2::{
    LLVMJITEvaluatedSymbol, LLVMJITSymbolFlags, LLVMJITSymbolGenericFlags, LLVMOrcAbsoluteSymbols,
    LLVMOrcCSymbolMapPair, LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess, LLVMOrcDisposeMaterializationUnit,
    LLVMOrcExecutionSessionSetErrorReporter, LLVMOrcJITDylibAddGenerator, LLVMOrcJITDylibCreateResourceTracker,
    LLVMOrcJITDylibDefine, LLVMOrcJITDylibRef, LLVMOrcReleaseResourceTracker, LLVMOrcResourceTrackerRef,
    LLVMOrcResourceTrackerRemove,
};

use crate::llvm::Architecture;
use crate::llvm::ffi::{c_string, take_error};
use crate::plan::JIT_ATEXIT;
pub use libraries::Libraries;
pub use program::{RunError, end_when_output_closes, for_process, run};
use region::Region;

type Reports = Mutex<Vec<String>>;

/// A growing set of objects that share one namespace. Names that none of them defines are looked
/// for in this process. Dropping it frees all their code and data.
pub struct Jit {
    raw: LLVMOrcLLJITRef,
    /// Why linking failed. LLVM tells the caller only that it did, and would print the rest.
    reports: Arc<Reports>,
    regions: Mutex<Vec<Region>>,
}

// SAFETY: LLJIT belongs to no thread.
unsafe impl Send for Jit {}
// SAFETY: LLJIT locks its session for every operation used here.
unsafe impl Sync for Jit {}

impl Jit {
    pub fn new() -> Result<Self, String> {
        load_math_library();
        let mut raw = ptr::null_mut();
        // SAFETY: A null builder asks for the defaults, which suit this machine.
        let create = || unsafe { take_error(LLVMOrcCreateLLJIT(&mut raw, ptr::null_mut())) };
        Architecture::HOST.with_back_end(create)?;
        let jit = Self { raw, reports: Arc::default(), regions: Mutex::default() };
        let reports = Arc::as_ptr(&jit.reports).cast_mut().cast();
        let mut process = ptr::null_mut();
        // SAFETY: The reports outlive the session, and the library takes over the generator.
        unsafe {
            let session = LLVMOrcLLJITGetExecutionSession(raw);
            LLVMOrcExecutionSessionSetErrorReporter(session, record_report, reports);
            let search = LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess;
            take_error(search(&mut process, 0, None, ptr::null_mut()))?;
            LLVMOrcJITDylibAddGenerator(jit.library(), process);
        }
        if !cfg!(llvm_17) {
            // glibc links `atexit` statically, so no search finds it. Newer JITs bring their own,
            // in which case this is refused.
            let _ = jit.define("atexit", libc::atexit as *const c_void);
        }
        jit.define(JIT_ATEXIT, libc::atexit as *const c_void)?;
        Ok(jit)
    }

    /// Adds an object. It is linked when one of its symbols is first needed, so that is when a
    /// missing name is reported; a name that is defined twice is reported now.
    ///
    /// # Safety
    /// LLVM's linker trusts its input. The object must be one that LLVM emitted for this machine,
    /// or a merge of such objects, and have no thread-local variables.
    pub unsafe fn add_object(&self, object: &[u8]) -> Result<Loaded<'_>, String> {
        let (start, name) = (object.as_ptr().cast(), c"program".as_ptr());
        // SAFETY: The JIT takes over a copy of the object, which the caller vouches for.
        unsafe {
            let loaded = Loaded { tracker: LLVMOrcJITDylibCreateResourceTracker(self.library()), jit: PhantomData };
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, object.len(), name);
            take_error(LLVMOrcLLJITAddObjectFileWithRT(self.raw, loaded.tracker, buffer))?;
            Ok(loaded)
        }
    }

    /// Binds a name to an address. It may be far from the code, so objects must reach it through
    /// the GOT or PLT: they must not declare it hidden.
    pub fn define(&self, name: &str, address: *const c_void) -> Result<(), String> {
        let name = c_string(name)?;
        let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
        let flags = LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 };
        let symbol = LLVMJITEvaluatedSymbol { Address: address as u64, Flags: flags };
        // SAFETY: The unit takes over the interned name, and the library the unit unless it fails.
        unsafe {
            let name = LLVMOrcLLJITMangleAndIntern(self.raw, name.as_ptr());
            let unit = LLVMOrcAbsoluteSymbols(&mut LLVMOrcCSymbolMapPair { Name: name, Sym: symbol }, 1);
            take_error(LLVMOrcJITDylibDefine(self.library(), unit))
                .inspect_err(|_| LLVMOrcDisposeMaterializationUnit(unit))
        }
    }

    /// Binds a name to zeroed, page-aligned memory that costs nothing until it is touched.
    /// The linker would commit all of a `.bss` section at once.
    pub fn define_zeroed(&self, name: &str, size: usize) -> Result<NonNull<c_void>, String> {
        let region = Region::map(size).map_err(|error| format!("cannot map {size} bytes: {error}"))?;
        let start = region.start();
        self.define(name, start.as_ptr())?;
        lock(&self.regions).push(region);
        Ok(start)
    }

    /// Whether an object that uses this name would find it.
    pub fn can_resolve(&self, name: &str) -> bool {
        // Asking the process first keeps the name free: a lookup binds it for good.
        // SAFETY: The name is live, and the address is not used.
        let in_process = |name: CString| unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
        c_string(name).is_ok_and(|name| !in_process(name).is_null()) || self.lookup(name).is_ok()
    }

    /// The address of a symbol, which is valid until the JIT is dropped.
    pub fn lookup(&self, name: &str) -> Result<NonNull<c_void>, String> {
        let (symbol, mut address) = (c_string(name)?, 0);
        // SAFETY: The JIT and the name are live. Linking runs none of the objects' code.
        let result = unsafe { take_error(LLVMOrcLLJITLookup(self.raw, &mut address, symbol.as_ptr())) };
        result.map_err(|error| {
            let causes = std::mem::take(&mut *lock(&self.reports));
            if causes.is_empty() { error } else { causes.join("\n") }
        })?;
        NonNull::new(address as *mut c_void).ok_or_else(|| format!("`{name}` has a null address"))
    }

    fn library(&self) -> LLVMOrcJITDylibRef {
        // SAFETY: The JIT is live.
        unsafe { LLVMOrcLLJITGetMainJITDylib(self.raw) }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: The JIT is ours. The reports and the regions are freed after it.
        let _ = unsafe { take_error(LLVMOrcDisposeLLJIT(self.raw)) };
    }
}

/// An object in a JIT. It stays there when this is dropped.
pub struct Loaded<'jit> {
    tracker: LLVMOrcResourceTrackerRef,
    jit: PhantomData<&'jit Jit>,
}

impl Loaded<'_> {
    /// Frees the object's code and data, and forgets its names.
    ///
    /// # Safety
    /// No address in the object may be used again.
    pub unsafe fn remove(self) -> Result<(), String> {
        // SAFETY: The tracker is live, and the caller vouches for the rest.
        unsafe { take_error(LLVMOrcResourceTrackerRemove(self.tracker)) }
    }
}

impl Drop for Loaded<'_> {
    fn drop(&mut self) {
        // SAFETY: The tracker is ours, and its JIT is live and takes over whatever it still tracks.
        unsafe { LLVMOrcReleaseResourceTracker(self.tracker) }
    }
}

extern "C" fn record_report(reports: *mut c_void, error: LLVMErrorRef) {
    // SAFETY: LLVM hands over the error, with the list that `Jit::new` registered.
    let (reports, result) = unsafe { (&*reports.cast::<Reports>(), take_error(error)) };
    lock(reports).extend(result.err());
}

/// The linker may have dropped libm from this program, or loaded it where a search cannot see it.
fn load_math_library() {
    static LOADED: Once = Once::new();
    // SAFETY: Loading the system's libm has no preconditions, and it is never unloaded.
    LOADED.call_once(|| unsafe {
        libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL);
    });
}

/// Ignores poisoning, for data that stays valid even if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
