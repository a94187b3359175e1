//! The `toyc` command.

/// Named only here, so that programs that use the library keep their own allocator.
/// It replaces `malloc` too, which makes LLVM about a sixth faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    toyc::cli::main()
}
