//! A client of `pareir worker`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::pareir::Pareir;

pub(crate) struct Worker {
    child: Child,
    responses: BufReader<ChildStdout>,
}

impl Worker {
    pub(crate) fn start(pareir: &Pareir) -> Result<Worker> {
        let mut command = Command::new(&pareir.binary);
        let mut child =
            command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let responses = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Worker { child, responses })
    }

    /// Like [`Pareir::opt`].
    pub(crate) fn opt(&mut self, input: &Path, output: &Path, arguments: &[&str]) -> Result<()> {
        let [input, output] = [input, output].map(Path::to_string_lossy);
        let request =
            json!({ "arguments": ([&["opt", &input, "-o", &output], arguments].concat()) });
        let requests = self.child.stdin.as_mut().expect("it is piped");
        requests.write_all(request.to_string().as_bytes())?;
        let mut line = String::new();
        self.responses.read_line(&mut line)?;
        let response: Value = serde_json::from_str(&line).context("the worker did not respond")?;
        ensure!(response["exitCode"] == 0, "the worker responded with {response}");
        Ok(())
    }

    pub(crate) fn peak_mebibytes(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
        Ok(peak.context("the worker has ended")?.parse::<u64>()? >> 10)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.child.wait();
    }
}
