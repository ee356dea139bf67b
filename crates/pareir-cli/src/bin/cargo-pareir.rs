//! Cargo and rustc run a program by its path alone, so `cargo-pareir` stands for `pareir cargo`.

use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, io};

fn main() -> ExitCode {
    match run_pareir() {
        Ok(status) => ExitCode::from(status.code().map_or(1, |code| code as u8)),
        Err(error) => {
            eprintln!(
                "error: cannot run the pareir that is installed beside cargo-pareir: {error}"
            );
            ExitCode::FAILURE
        }
    }
}

fn run_pareir() -> io::Result<ExitStatus> {
    let name = format!("pareir{}", env::consts::EXE_SUFFIX);
    // rustc's linker is a copy of this program, in another folder.
    let folder = match env::var_os("PAREIR_FOLDER") {
        Some(folder) => PathBuf::from(folder),
        None => env::current_exe()?.with_file_name(""),
    };
    let mut pareir = Command::new(folder.join(name));
    pareir.args(["cargo", "--"]).args(env::args_os().skip(1));
    hand_over(&mut pareir)
}

/// pareir takes this process's place, so that a signal reaches it.
#[cfg(unix)]
fn hand_over(pareir: &mut Command) -> io::Result<ExitStatus> {
    Err(std::os::unix::process::CommandExt::exec(pareir))
}

#[cfg(not(unix))]
fn hand_over(pareir: &mut Command) -> io::Result<ExitStatus> {
    pareir.status()
}
