//! `pareir worker`: Bazel's JSON worker protocol. One thread reads requests, so that it can
//! cancel them, and another carries them out in order, each on all cores.

mod sessions;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::thread;

use anyhow::{Context, Result, bail};
use pareir::unstable::expect_reloads;
use serde::{Deserialize, Serialize};

use self::sessions::{Key, Sessions};
use super::opt;
use super::trace::refuse_trace;
use crate::arguments::{self, Command, Worker};
use crate::files::input;
use crate::ui::diagnostic::{self, BadUsage};
use crate::ui::progress::ProgressLine;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    arguments: Vec<String>,
    request_id: i32,
    cancel: bool,
    sandbox_dir: PathBuf,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    exit_code: u8,
    output: String,
    request_id: i32,
    was_cancelled: bool,
}

pub(super) fn run(options: &Worker) -> Result<()> {
    let (sender, requests) = mpsc::channel();
    let reader = thread::spawn(move || read_requests(&sender));
    let mut sessions = Sessions::new(options.keep_mib << 20);
    for (request, is_cancelled) in requests {
        let response = respond(options, &mut sessions, &request, &is_cancelled);
        let mut out = io::stdout().lock();
        writeln!(out, "{}", serde_json::to_string(&response)?)?;
        out.flush()?;
    }
    reader.join().expect("reading does not panic")
}

fn respond(
    options: &Worker,
    sessions: &mut Sessions,
    request: &Request,
    is_cancelled: &Arc<AtomicBool>,
) -> Response {
    let success = Response { request_id: request.request_id, ..Response::default() };
    if is_cancelled.load(Ordering::Relaxed) {
        return Response { was_cancelled: true, ..success };
    }
    match serve(options, sessions, request, is_cancelled) {
        Ok(()) => success,
        Err(_) if is_cancelled.load(Ordering::Relaxed) => {
            Response { was_cancelled: true, ..success }
        }
        Err(error) => Response {
            exit_code: diagnostic::status(&error),
            output: diagnostic::render(&error, false),
            ..success
        },
    }
}

/// A cancellation gets no response of its own, and comes to nothing once its request has one.
fn read_requests(sender: &mpsc::Sender<(Request, Arc<AtomicBool>)>) -> Result<()> {
    let mut open = HashMap::<i32, Weak<AtomicBool>>::new();
    for request in serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter() {
        let request: Request = request.context("cannot read a work request as JSON")?;
        open.retain(|_, flag| flag.strong_count() > 0);
        if !request.cancel {
            let flag = Arc::default();
            open.insert(request.request_id, Arc::downgrade(&flag));
            sender.send((request, flag))?;
        } else if let Some(flag) = open.get(&request.request_id).and_then(Weak::upgrade) {
            flag.store(true, Ordering::Relaxed);
        }
    }
    Ok(())
}

fn serve(
    options: &Worker,
    sessions: &mut Sessions,
    request: &Request,
    is_cancelled: &Arc<AtomicBool>,
) -> Result<()> {
    let mut words = options.first_arguments.clone();
    words.extend(request.arguments.iter().map(OsString::from));
    let Command::Opt(mut arguments) = arguments::parse_words(words)? else {
        bail!(BadUsage("a worker carries out only `opt`"));
    };
    if arguments.uses_standard_streams() {
        bail!(BadUsage("a worker reads and writes only files, so it needs -o"));
    }
    refuse_trace(arguments.trace.as_deref())?;
    // Each request has a sandbox of its own, but the same names inside it.
    let key = Key { input: arguments.input.clone(), output: arguments.destination.output.clone() };
    for path in arguments.paths_mut() {
        *path = request.sandbox_dir.join(&*path);
    }
    let session = sessions.get(key, &arguments.source())?;
    expect_reloads(session);
    session.set_cancel_flag(is_cancelled.clone());
    input::load_copy(session, &arguments.input)?;
    opt::optimize(session, &arguments, ProgressLine::hidden()).map(drop)
}
