//! `--resident` and `pareir cache stop`.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::{REDUNDANT, Sandbox, edit_first_function, redundant_functions};

const COLD: &str = "opt in.ll -p common-gep";
const RESIDENT: &str = "opt in.ll -p common-gep --stats stats.json --resident";

/// Ends its resident processes, also if the test fails.
struct Home(Sandbox);

impl Drop for Home {
    fn drop(&mut self) {
        self.0.pipe("cache stop", "");
    }
}

fn socket_folder(sandbox: &Sandbox) -> PathBuf {
    let name = sandbox.files().into_iter().find(|name| name.starts_with("pareir-"));
    sandbox.path(&name.unwrap())
}

fn sockets(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(socket_folder(sandbox)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_next_command_recomputes_only_the_edit_until_the_process_is_stopped() {
    let original = redundant_functions(3);
    let Home(sandbox) = &Home(Sandbox::new(""));
    for (module, recomputed) in
        [(&original, 3), (&original, 0), (&edit_first_function(&original), 1)]
    {
        sandbox.write("in.ll", module);
        assert_eq!(sandbox.run(RESIDENT), sandbox.run(COLD));
        assert_eq!(sandbox.recomputed(), recomputed);
    }
    sandbox.run("cache stop");
    assert!(sockets(sandbox).is_empty());
    sandbox.run(RESIDENT);
    assert_eq!(sandbox.recomputed(), 3);
}

#[test]
fn an_error_reads_as_without_it_and_loses_nothing() {
    let Home(sandbox) = &Home(Sandbox::new(REDUNDANT));
    sandbox.run(RESIDENT);
    sandbox.write("in.ll", "define void @f() {");
    let [cold, resident] = [COLD, RESIDENT].map(|command| sandbox.pipe(command, ""));
    assert_eq!((cold.status, cold.stderr), (1, resident.stderr));
    assert_eq!(resident.status, 1);

    sandbox.write("in.ll", REDUNDANT);
    sandbox.run(RESIDENT);
    assert_eq!(sandbox.recomputed(), 0);
}

#[test]
fn each_command_brings_its_own_variables_umask_and_descriptors() {
    let Home(sandbox) = &Home(Sandbox::new(REDUNDANT));
    let in_shell = |setting: &str| {
        let command = "opt - -o out.ll --resident --stats /dev/fd/7 <in.ll 7>stats.json";
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("rm -f out.ll; {setting} \"$0\" {command}")]);
        shell.arg(env!("CARGO_BIN_EXE_pareir")).current_dir(sandbox.path(""));
        assert!(shell.env("XDG_RUNTIME_DIR", sandbox.path("")).status().unwrap().success());
        let mode = fs::metadata(sandbox.path("out.ll")).unwrap().permissions().mode() & 0o777;
        (mode, sandbox.read("out.ll").matches("getelementptr").count(), sandbox.recomputed())
    };
    assert_eq!(in_shell("umask 077; PAREIR_OPTIONS='-p common-gep'"), (0o600, 1, 1));
    assert_eq!(in_shell("umask 022;"), (0o644, 2, 0));
    assert_eq!(sockets(sandbox).len(), 1);
}

#[test]
fn only_a_few_processes_stay() {
    let Home(sandbox) = &Home(Sandbox::new(REDUNDANT));
    (0..6).for_each(|number| _ = sandbox.run(&format!("{RESIDENT} -o {number}.ll")));
    assert_eq!(sockets(sandbox).len(), 4);
}

#[test]
fn a_folder_that_others_can_enter_is_not_used() {
    let Home(sandbox) = &Home(Sandbox::new(REDUNDANT));
    sandbox.run("cache stop");
    fs::set_permissions(socket_folder(sandbox), Permissions::from_mode(0o755)).unwrap();
    let outcome = sandbox.pipe(RESIDENT, "");
    assert!(outcome.stderr.ends_with("is not a folder that only you can enter\n"));
    assert_eq!((outcome.status, outcome.stdout), (0, sandbox.run(COLD)));
    assert!(sockets(sandbox).is_empty());
}

const FROM_STDIN: &str = "opt - -o out.ll --resident";

/// Starts a command that cannot finish, since its standard input stays open.
fn keep_busy(sandbox: &Sandbox) -> (Child, ChildStdin) {
    let mut client = sandbox.command(FROM_STDIN).spawn().unwrap();
    let mut stdin = client.stdin.take().unwrap();
    // It has begun once it takes more than a pipe holds.
    stdin.write_all(&vec![b' '; 4 << 20]).unwrap();
    (client, stdin)
}

#[test]
fn a_command_does_not_wait_for_a_busy_process() {
    let Home(sandbox) = &Home(Sandbox::new(""));
    let (mut first, stdin) = keep_busy(sandbox);
    let second = sandbox.pipe(FROM_STDIN, REDUNDANT);
    assert_eq!(second.stderr, "warning: working without a resident process: it is busy\n");
    assert!(sandbox.read("out.ll").contains("@f"));

    drop(stdin);
    assert!(first.wait().unwrap().success());
    sandbox.run(FROM_STDIN);
}

#[test]
fn the_process_ends_with_a_command_that_is_killed() {
    let Home(sandbox) = &Home(Sandbox::new(""));
    let (mut client, _stdin) = keep_busy(sandbox);
    client.kill().unwrap();
    client.wait().unwrap();

    let socket = &sockets(sandbox)[0];
    let has_ended = |_| {
        sleep(Duration::from_millis(100));
        UnixStream::connect(socket).is_err()
    };
    assert!((0..100).any(has_ended));
    assert!(!sandbox.path("out.ll").exists());
    assert_eq!(sandbox.pipe(FROM_STDIN, REDUNDANT).status, 0);
    assert!(sandbox.read("out.ll").contains("@f"));
}
