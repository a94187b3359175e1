//! The machines that code is made for, and LLVM's process-wide set-up.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr;
use std::sync::Mutex;

use super::ffi::*;

/// A processor family. The system is always Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    X86_64,
    AArch64,
}

// The C API cannot list processors, and LLVM aborts on a name that it does not know.
// These are known to every supported version; the first of each list is the baseline.
const X86_64_CPUS: &str = "x86-64 x86-64-v2 x86-64-v3 x86-64-v4 nocona core2 penryn nehalem \
    westmere sandybridge ivybridge haswell broadwell skylake skylake-avx512 cascadelake cooperlake \
    cannonlake icelake-client icelake-server rocketlake tigerlake sapphirerapids alderlake atom \
    silvermont goldmont goldmont-plus tremont k8 opteron athlon64 amdfam10 btver1 btver2 bdver1 \
    bdver2 bdver3 bdver4 znver1 znver2 znver3";
const AARCH64_CPUS: &str = "generic cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a72 \
    cortex-a73 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-a510 cortex-a710 cortex-x1 \
    cortex-x2 neoverse-e1 neoverse-n1 neoverse-n2 neoverse-v1 a64fx apple-m1 thunderx2t99";
const NEWER_CPUS: [(Architecture, bool, &str); 4] = [
    (Architecture::X86_64, cfg!(llvm_16), "raptorlake meteorlake emeraldrapids znver4"),
    (Architecture::X86_64, cfg!(llvm_19), "graniterapids arrowlake lunarlake znver5"),
    (Architecture::AArch64, cfg!(llvm_16), "cortex-a715 cortex-x3 neoverse-v2 apple-m2"),
    (Architecture::AArch64, cfg!(llvm_19), "cortex-a720 cortex-x4 neoverse-v3 apple-m3 apple-m4"),
];

impl Architecture {
    pub const HOST: Self = if cfg!(target_arch = "aarch64") { Self::AArch64 } else { Self::X86_64 };

    /// Accepts the usual spellings, such as `aarch64-linux-gnu` and `x86_64-pc-linux-gnu`.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let (processor, system) = triple.split_once('-')?;
        let system = system.trim_start_matches("unknown-").trim_start_matches("pc-");
        match (processor, system) {
            ("x86_64" | "amd64", "linux" | "linux-gnu") => Some(Self::X86_64),
            ("aarch64" | "arm64", "linux" | "linux-gnu") => Some(Self::AArch64),
            _ => None,
        }
    }

    pub fn triple(self) -> &'static str {
        self.c_triple().to_str().expect("triples are ASCII")
    }

    pub(super) fn c_triple(self) -> &'static CStr {
        match self {
            Self::X86_64 => c"x86_64-unknown-linux-gnu",
            Self::AArch64 => c"aarch64-unknown-linux-gnu",
        }
    }

    /// The names that [`Target::with_cpu`] accepts besides `native`, the baseline first.
    pub fn cpus(self) -> impl Iterator<Item = &'static str> {
        let common = if self == Self::X86_64 { X86_64_CPUS } else { AARCH64_CPUS };
        let newer = NEWER_CPUS.into_iter().filter(move |&(owner, known, _)| known && owner == self);
        [common].into_iter().chain(newer.map(|(_, _, names)| names)).flat_map(str::split_whitespace)
    }

    /// Registers the back end. Registration is not thread-safe, even against a lookup of another
    /// architecture, so lookups happen here too, under the same lock.
    pub(crate) fn with_back_end<T>(self, lookup: impl FnOnce() -> T) -> T {
        static REGISTERED: Mutex<[bool; 2]> = Mutex::new([false; 2]);
        let mut registered = REGISTERED.lock().unwrap_or_else(|error| error.into_inner());
        if !std::mem::replace(&mut registered[self as usize], true) {
            // SAFETY: The lock keeps every other user of the registry out.
            self.registration_steps().iter().for_each(|step| unsafe { step() });
        }
        lookup()
    }

    fn registration_steps(self) -> &'static [unsafe extern "C" fn()] {
        match self {
            Self::X86_64 => &[
                LLVMInitializeX86TargetInfo,
                LLVMInitializeX86Target,
                LLVMInitializeX86TargetMC,
                LLVMInitializeX86AsmPrinter,
                LLVMInitializeX86AsmParser,
            ],
            Self::AArch64 => &[
                LLVMInitializeAArch64TargetInfo,
                LLVMInitializeAArch64Target,
                LLVMInitializeAArch64TargetMC,
                LLVMInitializeAArch64AsmPrinter,
            ],
        }
    }
}

/// The shared libraries that LLVM and this crate are in, where they are not in the executable.
pub fn shared_libraries() -> impl Iterator<Item = PathBuf> {
    let file_of = |address: *const c_void| {
        // SAFETY: Zero is valid for every field. The name is null, or lasts as long as the code is loaded.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(address, &mut found);
            (!found.dli_fname.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()))
        }
    };
    let addresses = [LLVMContextCreate as *const c_void, Machine::new as *const c_void];
    let is_library = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"));
    addresses.into_iter().filter_map(file_of).map(PathBuf::from).filter(is_library)
}

/// How hard instruction selection and register allocation try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodegenLevel {
    None,
    Less,
    Default,
    Aggressive,
}

/// What to make code for. The code is always position-independent, in the small code model.
#[derive(Clone, Debug, Hash)]
pub struct Target {
    architecture: Architecture,
    cpu: String,
    features: String,
    level: CodegenLevel,
}

impl Target {
    /// A target for every processor of the architecture.
    pub fn new(architecture: Architecture, level: CodegenLevel) -> Self {
        let cpu = architecture.cpus().next().expect("there is a baseline").to_owned();
        Self { architecture, cpu, features: String::new(), level }
    }

    pub fn with_level(self, level: CodegenLevel) -> Self {
        Self { level, ..self }
    }

    /// Narrows the target to one of [`Architecture::cpus`], or to `native`, which is this machine.
    pub fn with_cpu(self, name: &str) -> Option<Self> {
        let known = |name: &str| self.architecture.cpus().any(|cpu| cpu == name);
        if name != "native" || self.architecture != Architecture::HOST {
            return known(name).then(|| Self { cpu: name.into(), features: String::new(), ..self });
        }
        // SAFETY: Both strings are ours to free.
        let (cpu, features) = unsafe { (take_message(LLVMGetHostCPUName()), take_message(LLVMGetHostCPUFeatures())) };
        Some(Self { cpu, features, ..self })
    }

    pub fn architecture(&self) -> Architecture {
        self.architecture
    }
}

/// A target machine. It caches as it works, so each module has its own.
pub(super) struct Machine {
    pub(super) raw: LLVMTargetMachineRef,
}

impl Machine {
    pub(super) fn new(target: &Target) -> Self {
        let triple = target.architecture.c_triple().as_ptr();
        let [cpu, features] =
            [&target.cpu, &target.features].map(|text| c_string(text).expect("these are LLVM's own names"));
        let level = match target.level {
            CodegenLevel::None => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            CodegenLevel::Less => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            CodegenLevel::Default => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            CodegenLevel::Aggressive => LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
        };
        let (pic, model) = (LLVMRelocMode::LLVMRelocPIC, LLVMCodeModel::LLVMCodeModelSmall);
        let (cpu, features) = (cpu.as_ptr(), features.as_ptr());
        // SAFETY: The strings outlive the calls, and the back end is used only if it was found.
        target.architecture.with_back_end(|| unsafe {
            let mut back_end = ptr::null_mut();
            let failed = LLVMGetTargetFromTriple(triple, &mut back_end, ptr::null_mut());
            assert!(failed == 0, "the back end was just registered");
            Self { raw: LLVMCreateTargetMachine(back_end, triple, cpu, features, level, pic, model) }
        })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: The machine is ours, and nothing uses it between calls.
        unsafe { LLVMDisposeTargetMachine(self.raw) }
    }
}
