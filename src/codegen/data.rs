//! Types, constants and globals, as LLVM has them.

use super::unit::Unit;
use crate::llvm::{self, Linkage, Value};
use crate::mir::build::{STRING_HEADER, is_sparse};
use crate::mir::{Data, Piece, SCRATCH_SIZE, Scalar, Symbol};
use crate::options::Product;
use crate::plan::{Layout, THREAD_VARIABLE};
use crate::typed::{self, *};

const SCRATCH: &str = "toy.runtime.scratch";
/// A vector that lies across two of these takes twice as long to load.
const CACHE_LINE: u64 = 64;

impl<'m> Unit<'m> {
    /// The type in a register. A `bool` is one bit there.
    pub fn scalar_type(&self, scalar: Scalar) -> llvm::Type<'m> {
        match scalar {
            Scalar::Number(Number::Float) => self.module.f32_type(),
            Scalar::Number(Number::Double) => self.module.f64_type(),
            Scalar::Number(number) => self.module.int_type(number.bits()),
            Scalar::Address => self.module.ptr_type(),
        }
    }

    pub fn stored_type(&self, scalar: Scalar) -> llvm::Type<'m> {
        if scalar == Scalar::BOOL { self.module.int_type(8) } else { self.scalar_type(scalar) }
    }

    /// A struct is only its bytes, since `Types` has laid it out.
    pub fn memory_type(&self, ty: Type) -> llvm::Type<'m> {
        let types = &self.plan.program.types;
        let (element, size) = (types.innermost(ty), types.layout(ty).size);
        match element.scalar() {
            Some(number) if ty == element => self.stored_type(Scalar::Number(number)),
            Some(number) if size <= u32::MAX.into() => {
                self.module.array_type(self.memory_type(element), size / number.size())
            }
            _ => self.bytes_type(size),
        }
    }

    /// The x86-64 ABI promises C 16 bytes for an array of that size, and vector code likes it too.
    pub fn alignment(&self, ty: Type) -> u32 {
        let Some(typed::Layout { size, align }) = self.plan.program.types.fixed_layout(ty) else { return 8 };
        if ty.is_array() && size >= 16 { 16 } else { align as u32 }
    }

    fn bytes_type(&self, size: u64) -> llvm::Type<'m> {
        // Older LLVMs count an array's elements in 32 bits.
        const CHUNK: u64 = 1 << 30;
        let bytes = |count| self.module.array_type(self.module.int_type(8), count);
        if size <= CHUNK {
            return bytes(size);
        }
        self.module.packed_struct_type(&[self.module.array_type(bytes(CHUNK), size / CHUNK), bytes(size % CHUNK)])
    }

    pub fn number(&self, constant: Constant, number: Number) -> Value<'m> {
        let ty = self.scalar_type(Scalar::Number(number));
        match constant {
            Constant::Integer(bits) => self.module.const_int(ty, bits),
            Constant::Floating(value) => self.module.const_float(ty, value),
            Constant::Text(_) => unreachable!("text is not a number"),
        }
    }

    pub fn symbol(&mut self, symbol: &Symbol) -> Value<'m> {
        let module = self.module;
        match symbol {
            &Symbol::Global(global) => self.global(global),
            &Symbol::Function(function) => self.callee(function).function.address(),
            Symbol::Text(text) => self.text(text),
            Symbol::String(text) => self.string(text),
            Symbol::Image(data) => {
                let image = self.image(std::slice::from_ref(data), data.offset, data.end());
                self.read_only(".image", image, 8)
            }
            Symbol::StandardOutput | Symbol::StandardError => {
                let name = if *symbol == Symbol::StandardOutput { "stdout" } else { "stderr" };
                module.global(name).unwrap_or_else(|| module.add_global(name, module.ptr_type())).address()
            }
            // The REPL supplies its one.
            Symbol::Thread => {
                let ty = self.memory_type(self.plan.program.runtime_parameter(Runtime::EnterGuard, 0));
                self.thread_variable(THREAD_VARIABLE, ty, !self.plan.options.product.is_hosted())
            }
            Symbol::KeptResult => self.thread_variable("toy.runtime.kept_result", self.bytes_type(16), true),
            Symbol::Scratch => module.global(SCRATCH).unwrap_or_else(|| self.add_scratch()).address(),
            Symbol::HasAvx2 => self.avx2_flag().address(),
        }
    }

    fn add_scratch(&self) -> llvm::Global<'m> {
        let ty = self.bytes_type(SCRATCH_SIZE);
        let global = self.module.add_global(SCRATCH, ty);
        global.set_initializer(self.module.const_zero(ty));
        global.set_linkage(Linkage::Internal);
        global.set_alignment(CACHE_LINE as u32);
        global
    }

    /// The address of some text, with a final 0.
    fn text(&mut self, text: &[u8]) -> Value<'m> {
        if let Some(&address) = self.texts.get(text) {
            return address;
        }
        let (bytes, align) = ([text, b"\0"].concat(), if text.first() == Some(&0) { 8 } else { 1 });
        let address = match self.plan.options.product {
            Product::ReplEntry(linked) => self.module.const_address(linked.literal(&bytes)),
            _ => self.read_only(".text", self.module.const_bytes(&bytes), align),
        };
        self.texts.insert(text.into(), address);
        address
    }

    /// The same, after a header of zeros, which says that its references are not counted.
    fn string(&mut self, text: &[u8]) -> Value<'m> {
        let header = [0; STRING_HEADER as usize];
        self.text(&[&header, text].concat()).const_offset(header.len() as u64)
    }

    pub fn read_only(&self, name: &str, value: Value<'m>, align: u32) -> Value<'m> {
        let global = self.module.add_global(&format!("toy{name}"), value.ty());
        global.set_initializer(value);
        global.set_constant();
        global.set_linkage(Linkage::Private);
        global.set_unnamed_addr();
        global.set_alignment(align);
        global.address()
    }

    /// A variable of which each thread has its own, but for the JIT, which cannot link those.
    fn thread_variable(&self, name: &str, ty: llvm::Type<'m>, is_defined: bool) -> Value<'m> {
        if let Some(declared) = self.module.global(name) {
            return declared.address();
        }
        let global = self.module.add_global(name, ty);
        global.set_alignment(8);
        if !self.plan.options.product.is_for_jit() {
            global.set_thread_local();
        }
        if is_defined {
            if self.index == 0 {
                global.set_initializer(self.module.const_zero(ty));
            }
            self.keep_inside(global, Origin::Prelude);
        }
        global.address()
    }

    /// Hides a variable from other objects, and if it can from other units, which lets LLVM see every use.
    pub fn keep_inside(&self, global: llvm::Global<'m>, origin: Origin) {
        match (self.plan.layout, origin) {
            (Layout::Split, _) | (Layout::SupportApart, Origin::Prelude) => global.set_hidden(),
            (Layout::Whole | Layout::SupportApart, _) => global.set_linkage(Linkage::Internal),
        }
    }

    pub fn global(&mut self, id: GlobalId) -> Value<'m> {
        if let Some(&address) = self.globals.get(&id) {
            return address;
        }
        let (plan, source, product) = (self.plan, &self.plan.program[id], self.plan.options.product);
        let (name, is_from_c) = (plan.global_symbol(id), matches!(source.contents, Contents::External));
        let is_elsewhere = is_from_c || plan.is_mapped(id) || product.has_linked_global(id);
        let value = (!is_elsewhere && self.index == 0).then(|| self.initial_value(id));
        let ty = value.map_or_else(|| self.global_type(source.ty), Value::ty);
        let declared = self.module.global(&name).filter(|_| is_elsewhere);
        let global = declared.unwrap_or_else(|| self.module.add_global(&name, ty));
        let is_large = plan.program.types.fixed_layout(source.ty).is_some_and(|layout| layout.size >= 4 * CACHE_LINE);
        global.set_alignment(if is_from_c {
            self.alignment(plan.program.types.innermost(source.ty))
        } else if is_large {
            CACHE_LINE as u32
        } else {
            self.alignment(source.ty)
        });
        if matches!(source.contents, Contents::Constant(_)) && !is_sparse(plan.program, id) {
            global.set_constant();
        }
        if let Some(value) = value {
            global.set_initializer(value);
            self.describe_global(id, global);
        }
        let is_for_later_entries = matches!(product, Product::ReplEntry(_));
        let is_for_host = product.is_hosted() && !plan.sources.is_built_in(source.span);
        if !is_elsewhere && !is_for_later_entries && !is_for_host && !plan.exports_global(id) {
            let origin = if plan.sources.is_in_prelude(source.span) { Origin::Prelude } else { Origin::Toy };
            self.keep_inside(global, origin);
        }
        self.globals.insert(id, global.address());
        global.address()
    }

    fn global_type(&self, ty: Type) -> llvm::Type<'m> {
        let types = &self.plan.program.types;
        if types.fixed_layout(ty).is_some() {
            return self.memory_type(ty);
        }
        self.module.array_type(self.module.int_type(64), 1 + types.dimensions(ty).count() as u64)
    }

    fn initial_value(&mut self, id: GlobalId) -> Value<'m> {
        let (program, global) = (self.plan.program, &self.plan.program[id]);
        let data = match &global.contents {
            Contents::Initial(data) | Contents::Constant(data) => &data[..],
            Contents::Computed(_) | Contents::External => &[],
        };
        match (data, global.ty.scalar()) {
            _ if data.iter().all(Datum::is_zero) || is_sparse(program, id) => {
                self.module.const_zero(self.global_type(global.ty))
            }
            ([only], Some(number)) if number != Number::Bool => self.number(only.value, number),
            _ => self.image(&Data::runs(program, data), 0, program.types.layout(global.ty).size),
        }
    }

    /// The bytes of a value from `start` to `end`, which are zero outside the runs.
    fn image(&mut self, runs: &[Data], mut start: u64, end: u64) -> Value<'m> {
        let (module, mut pieces) = (self.module, Vec::new());
        for run in runs {
            pieces.extend((run.offset > start).then(|| module.const_zero(self.bytes_type(run.offset - start))));
            for piece in &run.pieces {
                pieces.push(match piece {
                    Piece::Bytes(bytes) => module.const_bytes(bytes),
                    Piece::Text(text) => self.string(text),
                });
            }
            start = run.end();
        }
        pieces.extend((end > start).then(|| module.const_zero(self.bytes_type(end - start))));
        module.const_packed_struct(&pieces)
    }
}
