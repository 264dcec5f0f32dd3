//! The `flowline` binary.

// Indexing is mostly small allocations on every core, where the system allocator is slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    flowline::run()
}
