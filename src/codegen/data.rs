//! Types, constants and globals, as LLVM has them.

use super::unit::Unit;
use crate::llvm::{self, Linkage, Value};
use crate::typed::*;

/// A run of zeros shorter than this is kept among the bytes around it.
const LONG_GAP: u64 = 64;

impl<'m> Unit<'m> {
    /// The type in a register. A `bool` is one bit there.
    pub fn number_type(&self, number: Number) -> llvm::Type<'m> {
        match number {
            Number::Float => self.module.f32_type(),
            Number::Double => self.module.f64_type(),
            _ => self.module.int_type(number.bits()),
        }
    }

    /// The type in memory. A struct is only its bytes, since `Types` has laid it out.
    pub fn memory_type(&self, ty: Type) -> llvm::Type<'m> {
        let (types, module) = (&self.plan.program.types, self.module);
        let element = types.innermost(ty);
        match element.number() {
            Some(Number::Bool) if ty == element => module.int_type(8),
            Some(number) if ty == element => self.number_type(number),
            Some(number) if types.layout(ty).size <= u32::MAX.into() => {
                module.array_type(self.memory_type(element), types.layout(ty).size / number.size())
            }
            _ => self.bytes_type(types.layout(ty).size),
        }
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

    pub fn long(&self, value: i64) -> Value<'m> {
        self.module.const_int(self.module.int_type(64), value)
    }

    pub fn number(&self, constant: Constant, number: Number) -> Value<'m> {
        match constant {
            Constant::Integer(bits) => self.module.const_int(self.number_type(number), bits),
            Constant::Floating(value) => self.module.const_float(self.number_type(number), value),
            Constant::Text(_) => unreachable!("text is not a number"),
        }
    }

    /// The address of some text, with a final 0.
    pub fn text(&mut self, text: &[u8]) -> Value<'m> {
        if let Some(&address) = self.texts.get(text) {
            return address;
        }
        let address = self.read_only(".text", self.module.const_bytes(&[text, b"\0"].concat()), 1);
        self.texts.insert(text.into(), address);
        address
    }

    pub fn read_only(&self, name: &str, value: Value<'m>, align: u64) -> Value<'m> {
        let global = self.module.add_global(&format!("toy{name}"), value.ty());
        global.set_initializer(value);
        global.set_constant();
        global.set_linkage(Linkage::Private);
        global.set_unnamed_addr();
        global.set_alignment(align as u32);
        global.address()
    }

    /// The address of a global. For an array of run-time size, that of its pointer and lengths.
    pub fn global(&mut self, id: GlobalId) -> Value<'m> {
        if let Some(&address) = self.globals.get(&id) {
            return address;
        }
        let (plan, source) = (self.plan, &self.plan.program[id]);
        // The prelude's few variables are used by the entry alone, in whichever unit it is.
        let is_runtime = plan.sources.is_in_prelude(source.span);
        let name = if is_runtime && !matches!(source.contents, Contents::External) {
            format!("toy.runtime.{}", source.name)
        } else {
            plan.global_symbol(id)
        };
        let is_elsewhere = matches!(source.contents, Contents::External) || plan.is_mapped(id) || plan.is_linked(id);
        let value = (!is_elsewhere && (self.index == 0 || is_runtime)).then(|| self.initial_value(source));
        let ty = value.map_or_else(|| self.global_type(source.ty), Value::ty);
        let global =
            self.module.global(&name).filter(|_| is_elsewhere).unwrap_or_else(|| self.module.add_global(&name, ty));
        let Layout { size, align } = plan.program.types.fixed_layout(source.ty).unwrap_or(Layout { size: 8, align: 8 });
        // The x86-64 ABI promises C this much for an array, and vector code likes it too.
        global.set_alignment(if source.ty.is_array() && size >= 16 && !matches!(source.contents, Contents::External) {
            16
        } else {
            align as u32
        });
        if matches!(source.contents, Contents::Constant(_)) {
            global.set_constant();
        }
        if let Some(value) = value {
            global.set_initializer(value);
            self.describe_global(id, global);
        }
        match () {
            _ if is_elsewhere || plan.exports_global(id) || (plan.hosting.is_some() && !is_runtime) => {}
            _ if plan.is_split() && !is_runtime => global.set_hidden(),
            _ => global.set_linkage(Linkage::Internal),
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

    fn initial_value(&mut self, global: &Global) -> Value<'m> {
        let (Contents::Initial(data) | Contents::Constant(data)) = &global.contents else {
            unreachable!("it is defined here")
        };
        match (&data[..], global.ty.number()) {
            _ if data.iter().all(Datum::is_zero) => self.module.const_zero(self.global_type(global.ty)),
            ([only], Some(number)) if number != Number::Bool => self.number(only.value, number),
            _ => self.image(data, self.plan.program.types.layout(global.ty).size),
        }
    }

    /// `size` bytes that hold some data, which is in order of offset. Both targets are little-endian.
    pub fn image(&mut self, data: &[Datum], size: u64) -> Value<'m> {
        let program = self.plan.program;
        let mut image = Image { pieces: Vec::new(), bytes: Vec::new(), start: 0 };
        for datum in data.iter().filter(|datum| !datum.is_zero()) {
            let length = program.types.layout(datum.ty).size as usize;
            self.pad(&mut image, datum.offset);
            match datum.value {
                Constant::Integer(bits) => image.bytes.extend(&bits.to_le_bytes()[..length]),
                Constant::Floating(value) if length == 4 => image.bytes.extend((value as f32).to_le_bytes()),
                Constant::Floating(value) => image.bytes.extend(value.to_le_bytes()),
                Constant::Text(text) if datum.ty.is_array() => image.bytes.extend(&program[text]),
                Constant::Text(text) => {
                    let pointer = self.text(&program[text]);
                    self.add_piece(&mut image, Some(pointer), 8);
                    image.bytes.extend((program[text].len() as u64).to_le_bytes());
                }
            }
        }
        self.pad(&mut image, size);
        self.add_piece(&mut image, None, 0);
        self.module.const_packed_struct(&image.pieces)
    }

    fn pad(&self, image: &mut Image<'m>, to: u64) {
        let gap = to.saturating_sub(image.start + image.bytes.len() as u64);
        if gap >= LONG_GAP {
            self.add_piece(image, Some(self.module.const_zero(self.bytes_type(gap))), gap);
        }
        image.bytes.resize(to.saturating_sub(image.start) as usize, 0);
    }

    /// Ends the current run of bytes, and adds something else after it.
    fn add_piece(&self, image: &mut Image<'m>, piece: Option<Value<'m>>, size: u64) {
        image.start += image.bytes.len() as u64 + size;
        let bytes = std::mem::take(&mut image.bytes);
        image.pieces.extend((!bytes.is_empty()).then(|| self.module.const_bytes(&bytes)).into_iter().chain(piece));
    }
}

struct Image<'m> {
    pieces: Vec<Value<'m>>,
    /// The bytes after the pieces, which begin at `start`.
    bytes: Vec<u8>,
    start: u64,
}
