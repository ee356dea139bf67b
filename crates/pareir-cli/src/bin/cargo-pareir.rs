//! Cargo and rustc run a program by its path alone, so this one stands for `pareir cargo`.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let pareir = env::current_exe()
        .map(|it| it.with_file_name(format!("pareir{}", env::consts::EXE_SUFFIX)));
    match pareir
        .and_then(|it| Command::new(it).args(["cargo", "--"]).args(env::args_os().skip(1)).status())
    {
        Ok(status) => ExitCode::from(status.code().map_or(1, |code| code as u8)),
        Err(error) => {
            eprintln!(
                "error: cannot run the pareir that is installed beside cargo-pareir: {error}"
            );
            ExitCode::FAILURE
        }
    }
}
