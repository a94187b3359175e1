//! The shared libraries that `run` and the REPL are given.

use std::ffi::{CStr, c_void};
use std::path::Path;
use std::ptr::NonNull;

use super::Jit;
use crate::llvm::ffi::c_string;

/// Libraries that are loaded for the rest of the process, in the order in which they are searched.
#[derive(Default)]
pub struct Libraries(Vec<NonNull<c_void>>);

impl Libraries {
    /// A path with no `/` is searched for by the system's loader. As with the linker, a library may need later ones.
    ///
    /// Their code starts to run, which is outside Toy's guarantees, and so this is not for hosts.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Self, String> {
        let mut loaded = paths.iter().rev().map(|path| open(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
        loaded.reverse();
        Ok(Self(loaded))
    }

    /// Makes a program's C names mean the libraries', where this process has the same names itself.
    pub fn bind(&self, jit: &Jit, names: impl IntoIterator<Item = impl AsRef<str>>) {
        for name in names {
            let name = name.as_ref();
            let Ok(symbol) = c_string(name) else { continue };
            // SAFETY: The name is live, and the handle is the default one or that of a loaded library.
            let find = |handle| unsafe { libc::dlsym(handle, symbol.as_ptr()) };
            let mut found = self.0.iter().map(|library| find(library.as_ptr()));
            if let Some(address) = found.find(|&it| !it.is_null() && it != find(libc::RTLD_DEFAULT)) {
                // This is refused if an earlier entry has bound the name already.
                let _ = jit.define(name, address);
            }
        }
    }
}

fn open(path: &Path) -> Result<NonNull<c_void>, String> {
    super::load_math_library();
    let name = c_string(&path.to_string_lossy())?;
    // SAFETY: The name is live, and the user asked for this library. After a failure, `dlerror` gives a text.
    unsafe {
        NonNull::new(libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL))
            .ok_or_else(|| format!("cannot load a library: {}", CStr::from_ptr(libc::dlerror()).to_string_lossy()))
    }
}
