//! The `arcade` command.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    arcade::main()
}
