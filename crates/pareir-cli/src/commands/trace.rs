//! `--trace`: what each thread did and when, for Perfetto or `chrome://tracing`.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::files::output::Outputs;
use crate::ui::diagnostic::BadUsage;
use crate::ui::progress::ProgressLine;

pub(super) struct Trace {
    destination: PathBuf,
    events: File,
    recorder: FlushGuard,
}

/// A process can record only one trace, so those that serve many requests record none.
pub(super) fn refuse_trace(trace: Option<&Path>) -> Result<()> {
    ensure!(
        trace.is_none(),
        BadUsage("--trace is for a single run of `pareir opt` or `pareir link`")
    );
    Ok(())
}

impl Trace {
    /// Starts recording. A process can do so only once, since the subscriber is global.
    pub(super) fn start(destination: &Path) -> Result<Self> {
        let events = tempfile::tempfile()?;
        let builder = ChromeLayerBuilder::new().include_args(true).include_locations(false);
        let (layer, recorder) = builder.writer(events.try_clone()?).build();
        // Salsa would add an event for every query.
        let layer =
            layer.with_filter(filter_fn(|metadata| metadata.target().starts_with("pareir")));
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
        Ok(Self { destination: destination.to_owned(), events, recorder })
    }

    pub(super) fn save(mut self) -> Result<()> {
        drop(self.recorder);
        self.events.rewind()?;
        let mut events: Vec<Value> = serde_json::from_reader(BufReader::new(self.events))?;
        // A span's name is a constant, so a phase or a pass gives its own as a field.
        for event in events.iter_mut().filter(|event| event["ph"] != "M") {
            if let Some(name) = event["args"]["name"].as_str() {
                event["name"] = name.trim_matches('"').into();
            }
        }
        let mut outputs = Outputs::new(ProgressLine::hidden());
        outputs.write(&self.destination, |out| Ok(serde_json::to_writer(out, &events)?))?;
        outputs.publish()
    }
}
