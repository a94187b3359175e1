//! Finds an LLVM through its `llvm-config`, and tells Cargo how to link it.

use std::cmp::Reverse;
use std::env;
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

const SUPPORTED: RangeInclusive<u32> = 14..=22;
const COMPONENTS: [&str; 6] = ["core", "irreader", "passes", "orcjit", "x86", "aarch64"];
/// `llvm-config` lists these for every component, but none of ours calls them.
const UNUSED_SYSTEM_LIBRARIES: [&str; 3] = ["z3", "xml2", "edit"];
const INSTALL: &str = "install it with\n\n    sudo apt-get install llvm-dev\n";

/// Links the LLVM that `LLVM_CONFIG` names, or else the newest one that has its libraries.
pub fn link() -> Result<(), String> {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    // docs.rs has no LLVM, and links nothing.
    if env::var_os("DOCS_RS").is_some() {
        print(describe("unlinked", *SUPPORTED.end()));
        return Ok(());
    }
    let chosen = env::var_os("LLVM_CONFIG").filter(|program| !program.is_empty());
    let programs = chosen.clone().map_or_else(usual_programs, |program| vec![program]);
    let mut found: Vec<_> = programs.into_iter().filter_map(Llvm::probe).collect();
    found.sort_by_key(|llvm| Reverse(llvm.major));
    let (llvm, directives) = found
        .iter()
        .find_map(|llvm| Some((llvm, llvm.link_static().or_else(|| llvm.link_shared())?)))
        .ok_or_else(|| not_found(chosen.as_deref()))?;
    print(directives);
    print([format!("rustc-link-search=native={}", llvm.library_directory)]);
    print(describe(&llvm.version, llvm.major));
    print(llvm.changed_by_upgrade().map(|path| format!("rerun-if-changed={}", path.display())));
    Ok(())
}

fn print(directives: impl IntoIterator<Item = String>) {
    for directive in directives {
        println!("cargo::{directive}");
    }
}

/// Tells the code which LLVM it has. `cfg(llvm_17)` means "17 or newer".
fn describe(version: &str, major: u32) -> Vec<String> {
    let mut directives = vec![format!("rustc-env=TOYC_LLVM_VERSION={version}")];
    directives.extend(SUPPORTED.map(|major| format!("rustc-check-cfg=cfg(llvm_{major})")));
    directives.extend((*SUPPORTED.start()..=major).map(|major| format!("rustc-cfg=llvm_{major}")));
    directives
}

fn not_found(chosen: Option<&OsStr>) -> String {
    let wanted = format!("LLVM {} to {} with its libraries", SUPPORTED.start(), SUPPORTED.end());
    match chosen.map(OsStr::display) {
        Some(name) => format!("LLVM_CONFIG is `{name}`, which does not lead to {wanted}"),
        None => format!("toyc needs {wanted}; {INSTALL}"),
    }
}

/// Where distributions put `llvm-config`.
fn usual_programs() -> Vec<OsString> {
    let versioned = SUPPORTED.flat_map(|major| {
        [
            format!("llvm-config-{major}"),
            format!("/usr/lib/llvm-{major}/bin/llvm-config"),
            format!("/usr/lib/llvm{major}/bin/llvm-config"),
            format!("/usr/lib64/llvm{major}/bin/llvm-config"),
        ]
    });
    ["llvm-config".to_owned()].into_iter().chain(versioned).map(OsString::from).collect()
}

struct Llvm {
    program: OsString,
    version: String,
    major: u32,
    library_directory: String,
}

impl Llvm {
    fn probe(program: OsString) -> Option<Self> {
        let version = output(&program, &["--version"])?;
        let major = version.split('.').next()?.parse().ok()?;
        let library_directory = output(&program, &["--libdir"])?;
        SUPPORTED.contains(&major).then_some(Self { program, version, major, library_directory })
    }

    /// `llvm-config` itself, and the small folder that has the version's header. A package keeps its files' old
    /// dates, but replacing them gives their folder a new one.
    fn changed_by_upgrade(&self) -> impl Iterator<Item = PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let program = env::split_paths(&path).map(|folder| folder.join(&self.program)).find(|file| file.is_file());
        let headers = output(&self.program, &["--includedir"]).map(|folder| Path::new(&folder).join("llvm/Config"));
        // Cargo would rebuild every time for a path that is missing.
        program.into_iter().chain(headers).filter(|path| path.exists())
    }

    /// Without `-bundle`, every archive would be copied into the rlib.
    fn link_static(&self) -> Option<Vec<String>> {
        let archives = self.libraries("--link-static", "--libs")?;
        let mut system = self.libraries("--link-static", "--system-libs")?;
        system.retain(|name| !UNUSED_SYSTEM_LIBRARIES.contains(&name.as_str()));
        let uses_libcxx = output(&self.program, &["--cxxflags"])?.contains("-stdlib=libc++");
        system.push(if uses_libcxx { "c++" } else { "stdc++" }.to_owned());
        if !system.iter().all(|name| self.linker_finds(name)) {
            return None;
        }
        let archives = archives.iter().map(|name| format!("rustc-link-lib=static:-bundle={name}"));
        Some(archives.chain(system.iter().map(|name| format!("rustc-link-lib={name}"))).collect())
    }

    fn link_shared(&self) -> Option<Vec<String>> {
        let libraries = self.libraries("--link-shared", "--libs")?;
        let rpath = format!("rustc-link-arg=-Wl,-rpath,{}", self.library_directory);
        Some(libraries.iter().map(|name| format!("rustc-link-lib={name}")).chain([rpath]).collect())
    }

    /// `llvm-config` fails when one of LLVM's own libraries is missing.
    fn libraries(&self, mode: &str, question: &str) -> Option<Vec<String>> {
        let answer = output(&self.program, &[&[mode, question], &COMPONENTS[..]].concat())?;
        Some(answer.split_whitespace().filter_map(library_name).map(str::to_owned).collect())
    }

    fn linker_finds(&self, library: &str) -> bool {
        [format!("lib{library}.so"), format!("lib{library}.a")].iter().any(|file| {
            let found = output(OsStr::new("cc"), &[&format!("-print-file-name={file}")]);
            found.is_some_and(|path| Path::new(&path).is_absolute())
                || Path::new(&self.library_directory).join(file).exists()
        })
    }
}

/// The `z` of `-lz` or of `/usr/lib/libz.so`.
fn library_name(flag: &str) -> Option<&str> {
    let from_path = || flag.rsplit('/').next()?.strip_prefix("lib")?.split('.').next();
    flag.strip_prefix("-l").or_else(from_path)
}

fn output(program: &OsStr, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
