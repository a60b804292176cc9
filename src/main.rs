/// It is quicker than the system's allocator for the many small nodes of a syntax tree.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    fail_plainly_without_memory();
    tfcodemod::run(std::env::args_os())
}

/// Inputs within every limit can together outgrow a `ulimit`. Rust then says so and aborts, which would leave a core
/// dump with the state's secrets in it. This turns the abort into exit status 2, as for any run that cannot finish.
#[cfg(target_os = "linux")]
fn fail_plainly_without_memory() {
    use rustix::process::{Resource, getrlimit};
    if getrlimit(Resource::Data).current.is_some() || getrlimit(Resource::As).current.is_some() {
        let always = std::sync::Arc::new(true.into());
        let _ = signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGABRT, 2, always);
    }
}
