//! Asking the processor, as the program loads, whether it can run the kernels.

use super::unit::Unit;
use crate::llvm::{self, Access, Attribute, Builder, Cast, Linkage, Position, Signature};
use crate::typed::Origin;

const FLAG: &str = "toy.runtime.has_avx2";

/// `cpuid` must have a leaf 7. Leaf 1 must show AVX and `xgetbv`, which must show that the system saves the
/// registers. Then bit 5 of leaf 7 is the answer.
const QUESTION: &str = "xor %esi, %esi
    xor %eax, %eax; cpuid; cmp $$7, %eax; jb 1f
    mov $$1, %eax; cpuid; not %ecx; test $$0x18000000, %ecx; jnz 1f
    xor %ecx, %ecx; xgetbv; not %eax; test $$6, %eax; jnz 1f
    mov $$7, %eax; xor %ecx, %ecx; cpuid; shr $$5, %ebx; and $$1, %ebx; mov %ebx, %esi
1:";

impl<'m> Unit<'m> {
    /// It is false until it is set, so code that runs sooner takes the slow paths.
    pub fn avx2_flag(&self) -> llvm::Global<'m> {
        let (module, byte) = (self.module, self.module.int_type(8));
        if let Some(flag) = module.global(FLAG) {
            return flag;
        }
        let flag = module.add_global(FLAG, byte);
        self.keep_inside(flag, Origin::Prelude);
        if self.index == 0 {
            flag.set_initializer(module.const_zero(byte));
            let function = module.add_function("toy.runtime.detect_avx2", &Signature::new(module.void_type(), &[]));
            function.set_linkage(Linkage::Internal);
            function.add_attribute(Position::Function, Attribute::NoUnwind);
            let builder = Builder::new(function.append_block("entry"));
            let answer = builder.cast(Cast::Trunc, builder.x86_assembly(QUESTION), byte);
            builder.store(answer, flag.address(), Access::aligned(1));
            builder.ret_void();
            module.run_at_load(function);
        }
        flag
    }
}
