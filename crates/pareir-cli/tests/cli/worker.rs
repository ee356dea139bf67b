//! `pareir worker`.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::{REDUNDANT, Sandbox, edit_first_function, redundant_functions};

fn request(id: u32, arguments: &str) -> Value {
    json!({ "requestId": id, "arguments": Vec::from_iter(arguments.split_whitespace()) })
}

fn serve(sandbox: &Sandbox, command: &str, requests: &[Value]) -> Vec<Value> {
    let input = String::from_iter(requests.iter().map(|request| format!("{request:#}")));
    let outcome = sandbox.pipe(command, &input);
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.status, 0);
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Two versions of a module, each in a sandbox of Bazel's.
fn requests_for_an_edit(sandbox: &Sandbox) -> [Value; 2] {
    let original = redundant_functions(3);
    [("a", original.clone()), ("b", edit_first_function(&original))].map(|(dir, module)| {
        fs::create_dir(sandbox.path(dir)).unwrap();
        sandbox.write(&format!("{dir}/in.ll"), &module);
        let mut request = request(0, "opt in.ll -p common-gep -o out.ll --stats ../stats.json");
        request["sandboxDir"] = dir.into();
        request["unknown"] = json!([{ "path": 1 }]);
        request
    })
}

#[test]
fn a_session_stays_warm_until_others_need_its_room() {
    let sandbox = Sandbox::new(REDUNDANT);
    let [before, after] = requests_for_an_edit(&sandbox);
    let requests = [before, request(0, "opt in.ll -o other.ll"), after];
    for (command, recomputed) in
        [("worker", 1), ("--persistent_worker", 1), ("worker --keep-mib 0", 3)]
    {
        let done = json!({ "exitCode": 0, "output": "", "requestId": 0, "wasCancelled": false });
        assert_eq!(serve(&sandbox, command, &requests), vec![done; 3]);
        assert_eq!(sandbox.recomputed(), recomputed);
        assert_eq!(sandbox.read("b/out.ll"), sandbox.run("opt b/in.ll -p common-gep"));
    }
}

#[test]
fn a_failed_request_gets_its_message_and_the_next_is_served() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.write("bad.ll", "define");
    let requests = [
        "opt bad.ll -o out.ll",
        "opt in.ll",
        "verify in.ll",
        "opt in.ll -o out.ll -p no",
        "",
        "opt in.ll -o out.ll",
    ];
    let requests =
        Vec::from_iter((1..).zip(requests).map(|(id, arguments)| request(id, arguments)));
    let lines = serve(&sandbox, "worker", &requests).into_iter().map(|response| {
        let message = response["output"].as_str().unwrap().lines().next().unwrap_or_default();
        format!("{} {} {message:?}\n", response["requestId"], response["exitCode"])
    });
    expect![[r#"
        1 1 "error: this function has no name"
        2 2 "error: a worker reads and writes only files, so it needs -o"
        3 2 "error: a worker carries out only `opt`"
        4 2 "error: invalid value 'no' for '--passes <PIPELINE>': unknown pass `no`; the passes are common-gep, localize, logical-sroa, loop-idiom, lower-atomics, lower-structured, mem2reg, sroa, tidy, conventions, drop-unwind-tables, frame-pointers, global-dce, infer-attributes, merge-constants, merge-functions, outline, propagate-arguments, simplify-globals, verify"
        5 2 "An incremental, parallel optimizer for LLVM IR"
        6 0 ""
    "#]].assert_eq(&String::from_iter(lines));
}

#[test]
#[cfg(unix)]
fn a_cancelled_request_gets_one_response_and_writes_nothing() {
    use std::io::Write;
    use std::process::Command;

    // The first request waits for its input, so the second cannot start before it is cancelled.
    let sandbox = Sandbox::new(REDUNDANT);
    assert!(Command::new("mkfifo").arg(sandbox.path("slow.ll")).status().unwrap().success());
    let mut worker = sandbox.command("worker").spawn().unwrap();
    let cancel = |id| json!({ "requestId": id, "cancel": true });
    let first = "opt slow.ll -o first.ll -p sroa";
    let second = "opt in.ll -o second.ll -p sroa";
    let mut stdin = worker.stdin.take().unwrap();
    write!(stdin, "{}", request(1, first)).unwrap();
    let mut slow = fs::File::create(sandbox.path("slow.ll")).unwrap();
    write!(stdin, "{}{}{}{}", request(2, second), cancel(2), cancel(1), cancel(9)).unwrap();
    // These spaces are more than a pipe holds: once they are written, the worker has read the rest.
    stdin.write_all(&vec![b' '; 1 << 21]).unwrap();
    slow.write_all(REDUNDANT.as_bytes()).unwrap();
    drop((slow, stdin));
    expect![[r#"
        {"exitCode":0,"output":"","requestId":1,"wasCancelled":true}
        {"exitCode":0,"output":"","requestId":2,"wasCancelled":true}
    "#]]
    .assert_eq(&String::from_utf8(worker.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(sandbox.files(), ["in.ll", "slow.ll"]);
}

#[test]
fn without_a_worker_the_flag_file_is_the_command_line() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.write("flags", "opt\r\nin.ll\r\n-p\r\ncommon-gep\r\n");
    assert_eq!(sandbox.run("@flags"), sandbox.run("opt in.ll -p common-gep"));
}

#[test]
fn what_is_not_json_ends_it() {
    let outcome = Sandbox::new("").pipe("worker", "{ no }");
    expect![[r#"
        error: cannot read a work request as JSON: key must be a string at line 1 column 3
    "#]]
    .assert_eq(&outcome.stderr);
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.stdout, "");
}
