//! The code that sets the globals up before anything else runs, and frees them at the end.

use super::Context;
use super::builder::{Builder, Operand};
use crate::mir::{self, Access, Data, Glue, Instance, Scalar, Symbol};
use crate::options::Product;
use crate::typed::*;

/// A global with more zeros than this, and few other bytes, is not stored whole.
const SPARSE_GLOBAL: u64 = 64 << 10;

/// Whether a global starts as zero, and the constructor then writes the rest of its initial value.
pub fn is_sparse(program: &Program, global: GlobalId) -> bool {
    let Global { ty, contents: Contents::Initial(data) | Contents::Constant(data), .. } = &program[global] else {
        return false;
    };
    let Some(Layout { size, .. }) = program.types.fixed_layout(*ty) else { return false };
    size > SPARSE_GLOBAL && Data::runs(program, data).iter().map(|run| run.size).sum::<u64>() < size / 2
}

/// `None` if no global needs one, and there are no files to watch.
pub(super) fn constructor(context: &Context, globals: &[GlobalId], opens_files: bool) -> Option<mir::Function> {
    let (program, product) = (context.program, context.options.product);
    // A library never sees `main` return, so it asks C to call it then.
    let watches_files = opens_files && product.exports();
    let needs_code = |&global: &GlobalId| match &program[global].contents {
        Contents::Initial(data) | Contents::Constant(data) => {
            is_sparse(program, global) && !data.iter().all(Datum::is_zero)
        }
        Contents::Computed(_) => true,
        Contents::External => false,
    };
    let globals: Vec<_> = globals.iter().copied().filter(needs_code).collect();
    let write = |builder: &mut Builder| {
        for &global in &globals {
            let address = builder.mir.symbol(Symbol::Global(global));
            match &program[global].contents {
                Contents::Initial(data) | Contents::Constant(data) => {
                    builder.write_runs(address, Data::runs(program, data))
                }
                &Contents::Computed(function) => {
                    builder.at(program[global].span);
                    builder.call_function(function, &mut [], [].into(), Some(address));
                    builder.freeze_if_constant(global);
                }
                Contents::External => {}
            }
        }
        if watches_files {
            let finish = if product.recovers() { Runtime::WarnOfLostOutput } else { Runtime::FinishLibraryFiles };
            let finish = builder.mir.symbol(Symbol::Function(Instance::runtime(program, finish)));
            builder.call_runtime_with(Runtime::CallAtExit, &[finish]);
        }
        builder.leave(None);
    };
    (watches_files || !globals.is_empty()).then(|| context.write(Instance::Constructor, write))
}

/// `None` if there is nothing to free, or nobody would notice.
pub(super) fn destructor(context: &Context, globals: &[GlobalId], allocates: bool) -> Option<mir::Function> {
    let (program, product) = (context.program, context.options.product);
    let is_open = |ty| program.types.fixed_layout(ty).is_none();
    let holds_memory = |&global: &GlobalId| match &program[global] {
        Global { contents: Contents::Initial(_) | Contents::Computed(_), ty, .. } => {
            program.types.owns_memory(*ty) || (is_open(*ty) && product.is_hosted())
        }
        Global { contents: Contents::Constant(_) | Contents::External, .. } => false,
    };
    let mut globals: Vec<_> = globals.iter().copied().filter(holds_memory).collect();
    // C may call back after `main` has returned, from `atexit` or from another thread.
    if matches!(product, Product::Executable) && !context.is_single_threaded() {
        globals.retain(|global| !program[*global].is_const && !context.global_uses().shared.contains(global));
    }
    // Other globals may share the strings of a frozen one.
    globals.sort_by_key(|&global| program[global].is_const);
    let keeps_blocks = allocates && context.keeps_spare_blocks();
    let write = |builder: &mut Builder| {
        globals.iter().for_each(|&global| builder.free_global(global));
        if keeps_blocks {
            builder.call_runtime_with(Runtime::FreeSpareBlocks, &[]);
        }
        builder.leave(None);
    };
    let is_needed =
        matches!(product, Product::Executable | Product::Embedded(_)) && (keeps_blocks || !globals.is_empty());
    is_needed.then(|| context.write(Instance::Destructor, write))
}

impl Builder<'_> {
    /// Frees what a global holds. It must be set anew before it is used again.
    pub fn free_global(&mut self, global: GlobalId) {
        let (Global { ty, is_const, .. }, none) = (&self.program[global], self.mir.zero(Scalar::Address));
        let address = self.mir.symbol(Symbol::Global(global));
        if self.types.fixed_layout(*ty).is_some() {
            if *is_const && !self.context.is_single_threaded() {
                self.call_glue(Glue::Thaw, *ty, &[address]);
            }
            self.call_glue(Glue::Drop, *ty, &[address, none]);
            return;
        }
        let (view, element) = (self.global_view(address, *ty), self.types.innermost(*ty));
        if self.types.owns_memory(element) {
            let count = self.product(&view.lengths);
            self.call_glue(Glue::DropElements, element, &[view.start, none, count]);
        }
        self.free(view.start);
    }

    /// Gives a global array of run-time size its memory. A host may run the declaration more than once.
    pub fn set_global_array(&mut self, global: GlobalId, array: &Operand) {
        if self.context.options.product.is_hosted() {
            self.free_global(global);
        }
        let address = self.mir.symbol(Symbol::Global(global));
        for (word, value) in (0..).zip(self.view_values(array)) {
            let address = self.mir.offset(address, word * 8);
            self.mir.store(address, value, if word == 0 { Access::Start } else { Access::Length });
        }
    }
}
