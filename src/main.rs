fn main() -> std::process::ExitCode {
    standcall::run()
}
