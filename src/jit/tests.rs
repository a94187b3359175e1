use std::process::Command;

use super::Jit;
use crate::compile::merge::merge;
use crate::llvm::tests::{define, define_sum, define_with_debug_info, module_for};
use crate::llvm::*;

fn object(architecture: Architecture, passes: &str, build: impl FnOnce(&Module)) -> Vec<u8> {
    let module = module_for(architecture);
    build(&module);
    let mut module = module.verify().unwrap();
    module.run_passes(passes, PassOptions::default()).unwrap();
    module.emit_object().unwrap()
}

fn run(jit: &Jit, objects: &[Vec<u8>]) -> Result<i32, String> {
    // SAFETY: The tests build well-formed programs for this machine.
    unsafe {
        objects.iter().try_for_each(|object| jit.add_object(object))?;
        jit.run_main(&[c"test", c"one", c"two"])
    }
}

/// `int main(int argc) { return callee(argc); }`
fn main_calling(callee: &str) -> Vec<u8> {
    object(Architecture::HOST, "verify", |module| {
        let signature = Signature::new(module.int_type(32), &[module.int_type(32)]);
        let builder = define(module, "main", &signature);
        let callee = module.add_function(callee, &signature);
        builder.ret(builder.call(callee.address(), &signature, &[builder.param(0)]));
    })
}

/// A unit whose function returns `next() + strlen(text) + (int) (++count * 1.5)`. Every unit has
/// its own `text`, `count` and floating-point constant, under the same local names.
fn unit(architecture: Architecture, name: &str, text: &[u8], next: Option<&str>) -> Vec<u8> {
    object(architecture, "verify", |module| {
        define_with_debug_info(module, &format!("{name}.described"));
        let (int, double) = (module.int_type(32), module.f64_type());
        let builder = define(module, name, &Signature::new(int, &[]));
        builder.function().add_attribute(Position::Function, Attribute::UnwindTable);
        let local = |name, value: Value| {
            let global = module.add_global(name, value.ty());
            global.set_initializer(value);
            global.set_linkage(Linkage::Internal);
            global
        };
        let (text, count) = (local("text", module.const_bytes(text)), local("count", module.const_zero(double)));
        text.set_constant();
        text.set_unnamed_addr();
        let old = builder.load(double, count.address(), Access::aligned(8));
        let new = builder.float_op(FloatOp::Add, old, module.const_float(double, 1.0));
        builder.store(new, count.address(), Access::aligned(8));
        let scaled = builder.float_op(FloatOp::Mul, new, module.const_float(double, 1.5));
        let scaled = builder.cast(Cast::FpToSi, scaled, int);
        let strlen = module.add_function("strlen", &Signature::new(int, &[module.ptr_type()]));
        let mut total = builder.int_op(IntOp::Add, scaled, builder.call_function(strlen, &[text.address()]));
        match next.map(|next| module.add_function(next, &Signature::new(int, &[]))) {
            Some(next) => {
                next.set_hidden();
                total = builder.int_op(IntOp::Add, total, builder.call_function(next, &[]));
            }
            None => builder.function().set_hidden(),
        }
        builder.ret(total);
    })
}

/// A program whose `main` returns 10.
fn merged_program(architecture: Architecture) -> Vec<u8> {
    let first = unit(architecture, "main", b"abc\0", Some("helper"));
    merge(&[first, unit(architecture, "helper", b"defgh\0", None)])
}

#[test]
fn later_objects_see_earlier_ones() {
    let sum = object(Architecture::HOST, "default<O2>", |module| _ = define_sum(module, "sum"));
    assert_eq!(run(&Jit::new().unwrap(), &[sum, main_calling("sum")]), Ok(3));
}

#[test]
fn missing_and_repeated_names_are_errors() {
    let jit = Jit::new().unwrap();
    let error = run(&jit, &[main_calling("no_such_function")]).unwrap_err();
    assert!(error.contains("no_such_function"), "{error}");
    jit.define_zeroed("twice", 8).unwrap();
    assert!(jit.lookup("twice").is_ok());
    assert!(jit.define_zeroed("twice", 8).unwrap_err().contains("twice"));
}

#[test]
fn the_c_library_is_in_reach() {
    let jit = Jit::new().unwrap();
    for name in ["stdout", "atexit", "malloc", "fabs", "j0", "_longjmp"] {
        assert!(jit.can_resolve(name) && jit.lookup(name).is_ok(), "{name}");
    }
    assert!(!jit.can_resolve("no_such_function"));
}

#[test]
fn a_big_global_is_mapped_apart() {
    let program = object(Architecture::HOST, "verify", |module| {
        let int = module.int_type(32);
        let builder = define(module, "main", &Signature::new(int, &[int]));
        let far = builder.byte_offset(module.add_global("big", int).address(), 1 << 29);
        let zero = builder.load(int, far, Access::aligned(4));
        builder.store(builder.param(0), far, Access::aligned(4));
        builder.ret(zero);
    });
    let jit = Jit::new().unwrap();
    jit.define_zeroed("big", 1 << 30).unwrap();
    assert_eq!((run(&jit, &[program]), run(&jit, &[])), (Ok(0), Ok(3)));
}

#[test]
fn merged_units_run_and_keep_hidden_names_to_themselves() {
    let jit = Jit::new().unwrap();
    assert_eq!(run(&jit, &[merged_program(Architecture::HOST)]), Ok(10));
    assert!(jit.lookup("helper").is_err());
    assert_eq!(merged_program(Architecture::AArch64), merged_program(Architecture::AArch64));
}

#[test]
fn merged_units_link() {
    let directory = tempfile::tempdir().unwrap();
    let (object, program) = (directory.path().join("merged.o"), directory.path().join("merged"));
    std::fs::write(&object, merged_program(Architecture::HOST)).unwrap();
    let linked = Command::new("cc").arg(&object).arg("-o").arg(&program).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&linked.stderr), "");
    assert_eq!(Command::new(program).status().unwrap().code(), Some(10));
}
