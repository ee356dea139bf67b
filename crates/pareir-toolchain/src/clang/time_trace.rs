//! Joins the two traces that `-ftime-trace` makes of a split compilation.

use serde_json::Value;

/// The events of `back_end` follow those of `front_end`, as if one process had recorded them all.
/// The gap between them is pareir's. `None` if either is no trace.
pub(super) fn join(front_end: &[u8], back_end: &[u8]) -> Option<Vec<u8>> {
    let mut trace: Value = serde_json::from_slice(front_end).ok()?;
    let later: Value = serde_json::from_slice(back_end).ok()?;
    let delay = later["beginningOfTime"].as_i64()? - trace["beginningOfTime"].as_i64()?;

    let events = trace.get_mut("traceEvents")?.as_array_mut()?;
    let process = events.first()?["pid"].clone();
    let thread = events.iter().find(|event| event["name"] == "thread_name")?["tid"].clone();
    let mut last_thread = events.iter().filter_map(|event| event["tid"].as_u64()).max()?;

    for event in later["traceEvents"].as_array()? {
        let names_process_or_thread = event["ph"] == "M";
        if names_process_or_thread {
            continue;
        }
        let mut event = event.clone();
        event["pid"] = process.clone();
        if !is_total(&event) {
            event["tid"] = thread.clone();
            event["ts"] = (event["ts"].as_i64()? + delay).into();
            events.push(event);
        } else if let Some(total) = events.iter_mut().find(|total| total["name"] == event["name"]) {
            add_to_total(total, &event)?;
        } else {
            // Each total has a row of its own in a viewer.
            last_thread += 1;
            event["tid"] = last_thread.into();
            events.push(event);
        }
    }
    serde_json::to_vec(&trace).ok()
}

/// Whether `event` sums up all events of one name.
fn is_total(event: &Value) -> bool {
    event["name"].as_str().is_some_and(|name| name.starts_with("Total "))
}

fn add_to_total(total: &mut Value, more: &Value) -> Option<()> {
    let microseconds = total["dur"].as_u64()? + more["dur"].as_u64()?;
    let count = total["args"]["count"].as_u64()? + more["args"]["count"].as_u64()?;
    total["dur"] = microseconds.into();
    total["args"]["count"] = count.into();
    total["args"]["avg ms"] = (microseconds.checked_div(count)? / 1000).into();
    Some(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::join;

    fn trace(id: u64, start: u64, step: &str) -> Vec<u8> {
        let totals = json!({"count": 1, "avg ms": 4});
        let events = json!([
            {"pid": id, "tid": id, "ph": "X", "ts": 5, "dur": 4000, "name": step},
            {"pid": id, "tid": id + 1, "ph": "X", "dur": 4000, "name": "Total All", "args": totals},
            {"pid": id, "tid": id, "ph": "M", "name": "thread_name"},
        ]);
        json!({"beginningOfTime": start, "traceEvents": events}).to_string().into_bytes()
    }

    #[test]
    fn the_back_end_follows_the_front_end_and_totals_add_up() {
        let joined = join(&trace(10, 1000, "Parse"), &trace(20, 9000, "Emit")).unwrap();
        let joined: Value = serde_json::from_slice(&joined).unwrap();
        let totals = json!({"count": 2, "avg ms": 4});
        let expected = json!([
            {"pid": 10, "tid": 10, "ph": "X", "ts": 5, "dur": 4000, "name": "Parse"},
            {"pid": 10, "tid": 11, "ph": "X", "dur": 8000, "name": "Total All", "args": totals},
            {"pid": 10, "tid": 10, "ph": "M", "name": "thread_name"},
            {"pid": 10, "tid": 10, "ph": "X", "ts": 8005, "dur": 4000, "name": "Emit"},
        ]);
        assert_eq!(joined["traceEvents"], expected);
    }
}
