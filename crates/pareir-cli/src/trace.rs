//! `--trace`: what each thread did and when, for Perfetto or `chrome://tracing`.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::output::Outputs;
use crate::progress::ProgressLine;

pub(crate) struct Trace {
    events: File,
    recorder: FlushGuard,
}

impl Trace {
    /// Once in a process.
    pub(crate) fn start() -> Result<Self> {
        let events = tempfile::tempfile()?;
        let builder = ChromeLayerBuilder::new().include_args(true).include_locations(false);
        let (layer, recorder) = builder.writer(events.try_clone()?).build();
        // Salsa would add an event for every query.
        let layer = layer.with_filter(filter_fn(|it| it.target().starts_with("pareir")));
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
        Ok(Self { events, recorder })
    }

    pub(crate) fn save(mut self, path: &Path) -> Result<()> {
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
        outputs.write(path, |out| Ok(serde_json::to_writer(out, &events)?))?;
        outputs.publish()
    }
}
