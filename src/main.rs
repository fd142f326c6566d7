//! The `porul` command.

mod cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    porul::source::isolate_pdf_reading();
    cli::main()
}
