fn main() -> std::process::ExitCode {
    tfcodemod::run(std::env::args_os())
}
