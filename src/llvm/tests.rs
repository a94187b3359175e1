use super::*;

pub(crate) fn module_for(architecture: Architecture) -> Module {
    Module::new("test", &Target::new(architecture, CodegenLevel::None), ValueNames::Keep)
}

pub(crate) fn define<'m>(module: &'m Module, name: &str, signature: &Signature) -> Builder<'m> {
    Builder::new(module.add_function(name, signature).append_block("entry"))
}

/// `int name(int n) { int total = 0; int i = 0; do total += i; while (++i < n); return total; }`
pub(crate) fn define_sum<'m>(module: &'m Module, name: &str) -> Function<'m> {
    let int = module.int_type(32);
    let builder = define(module, name, &Signature::new(int, &[int]));
    let (function, entry) = (builder.function(), builder.block());
    let (done, body) = (function.append_block("done"), function.append_block("body"));
    let latch = function.append_block("latch");
    let class = module.alias_root("test").child("int");
    let access = Access { class: Some(class), ..Access::aligned(4) };
    let total = builder.alloca(int, 4, "total");
    builder.store(module.const_zero(int), total, access);
    builder.br(body);
    builder.continue_in(body);
    let counter = builder.phi(int);
    let sum = builder.load(int, total, access);
    builder.store(builder.int_op(IntOp::Add, sum, counter.value().named("i")), total, access);
    let next = builder.int_op(IntOp::AddNsw, counter.value(), module.const_int(int, 1));
    counter.add_incoming(module.const_zero(int), entry);
    counter.add_incoming(next.named("next"), latch);
    let more = builder.icmp(IntPredicate::Slt, next, builder.param(0).named("n"));
    builder.cond_br_expecting(more, true, latch, done);
    builder.continue_in(latch);
    builder.br(body);
    latch.hint_loop(&[LoopHint::NoUnroll]);
    builder.continue_in(done);
    builder.alloca(int, 4, "late");
    builder.ret(builder.load(int, total, access));
    function
}

/// `void name(void)`, described with one of each kind of debug node.
pub(crate) fn define_with_debug_info(module: &Module, name: &str) {
    let debug = DebugInfo::new(module, "test.toy", "/", "test", false);
    let file = debug.file("test.toy", "/");
    let named = |name| Declaration { name, file, line: 1 };
    let builder = define(module, name, &Signature::new(module.void_type(), &[]));
    let int = debug.basic_type("int", 4, Encoding::Signed);
    let color = debug.enum_type(named("Color"), int, 4, &[("Red", 0)]);
    let member = Member { declaration: named("color"), ty: color, offset: 0, size: 4 };
    let pixel = debug.struct_type(named("Pixel"), 4, &[member]);
    let function = debug.subprogram(named(name), None, &[int], false, Calls::Refused);
    builder.function().set_subprogram(function);
    let scope = debug.lexical_block(function, file, 2, 1);
    let at = debug.location(scope, 3, 1, None);
    builder.set_location(Some(at));
    let length = debug.artificial_local(scope, named("length"), int);
    let slot = builder.alloca(module.ptr_type(), 8, "slot");
    debug.declare_through(&builder, length, slot, &[], at);
    debug.declare_through(&builder, debug.parameter(function, named("n"), int, 0), slot, &[], at);
    let rows = debug.array_type(pixel, 0, &[Count::HeldIn(length), Count::Fixed(2)]);
    let variable = debug.local(scope, named("rows"), rows);
    debug.declare_through(&builder, variable, slot, &[Step::Follow], at);
    let global = module.add_global(&format!("{name}.text"), module.ptr_type());
    global.set_initializer(builder.function().address());
    debug.global(global, named("text"), debug.pointer_type(int), false);
    builder.ret_void();
}

#[test]
fn listing_follows_the_control_flow() {
    let module = module_for(Architecture::HOST);
    define_sum(&module, "sum");
    let module = module.verify().unwrap();
    let blocks = module.listings().into_iter().find(|function| function.name == "sum").unwrap().blocks;
    let labels: Vec<_> = blocks.iter().map(|block| &block.label).collect();
    assert_eq!(labels, ["entry", "body", "latch", "done"]);
    assert_eq!(blocks[1].successors, [2, 3]);
    assert_eq!(blocks[1].instructions[0].incoming, [("0".into(), 0), ("%next".into(), 2)]);
    let position = |start| blocks[0].instructions.iter().position(|it| it.text.starts_with(start));
    assert!(position("%late = alloca i32").unwrap() < position("store").unwrap());
}

#[test]
fn debug_info_reaches_the_assembly() {
    let module = module_for(Architecture::AArch64);
    define_with_debug_info(&module, "draw");
    let module = module.verify().unwrap();
    let blocks = module.listings().remove(0).blocks;
    let last = blocks[0].instructions.last().unwrap();
    assert!(last.text.starts_with("ret void") && last.source_line == Some(3), "{last:?}");
    assert!(module.to_string().contains("DISubrange(count: !"));
    assert!(module.emit_assembly().unwrap().contains("\"Pixel\""));
}

#[test]
fn attributes_are_spelled_for_this_version() {
    use Attribute::*;
    let module = module_for(Architecture::X86_64);
    let (ptr, big) = (module.ptr_type(), module.array_type(module.int_type(64), 4));
    let mut signature = Signature::new(module.void_type(), &[ptr, ptr, ptr]);
    let params = [(0, StructReturn(big)), (1, ByValue(big)), (2, NoAlias)];
    signature.attributes.extend(params.map(|(index, it)| (Position::Param(index), it)));
    let general = [InaccessibleMemoryOnly, UnwindTable, String("frame-pointer", "all")];
    signature.attributes.extend(general.map(|it| (Position::Function, it)));
    let builder = define(&module, "f", &signature);
    let arguments = [0, 1, 2].map(|index| builder.param(index));
    assert!(arguments.iter().all(|argument| argument.ty() == ptr));
    builder.ret(builder.call(builder.function().address(), &signature, &arguments));
    drop(builder);
    let text = module.verify().unwrap().to_string();
    let memory = if cfg!(llvm_16) { "(inaccessiblemem: readwrite)" } else { "inaccessiblememonly" };
    for expected in ["byval([4 x i64])", "sret([4 x i64])", "noalias", "uwtable \"frame", memory] {
        assert!(text.contains(expected), "no {expected} in {text}");
    }
}

#[test]
fn every_listed_cpu_is_known_to_llvm() {
    for architecture in [Architecture::X86_64, Architecture::AArch64] {
        let baseline = Target::new(architecture, CodegenLevel::None);
        assert!(baseline.clone().with_cpu("pentium-9").is_none());
        for cpu in architecture.cpus() {
            let target = baseline.clone().with_cpu(cpu).unwrap();
            let module = Module::new("test", &target, ValueNames::Discard);
            define_sum(&module, "sum");
            assert!(module.verify().unwrap().emit_object().is_ok(), "{cpu}");
        }
    }
}

#[test]
fn mistakes_come_back_as_errors() {
    let module = module_for(Architecture::HOST);
    define(&module, "unfinished", &Signature::new(module.void_type(), &[]));
    assert!(module.verify().err().unwrap().contains("terminator"));
    let mut module = module_for(Architecture::HOST).verify().unwrap();
    let error = module.run_passes("no-such-pass", PassOptions::default()).unwrap_err();
    assert!(error.contains("no-such-pass"), "{error}");
}

#[test]
#[should_panic(expected = "another module")]
fn handles_stay_in_their_module() {
    let (first, second) = (module_for(Architecture::HOST), module_for(Architecture::HOST));
    first.add_global("stray", second.int_type(32));
}
