//! Describes some JSON documents, and recovers from a panic.

use serde_json::Value;

fn edition() -> &'static str {
    "first"
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn describe(text: &str) {
    let value: Value = serde_json::from_str(text).unwrap();
    println!("{value:#} is {} deep", depth(&value));
}

fn main() {
    println!("{}", edition());
    for text in [r#"{"a": [1, 2.5e3, {"b": null}], "c": "\u00e9"}"#, "[[[true]]]", "[1, 2"] {
        println!("{}", std::panic::catch_unwind(|| describe(text)).is_ok());
    }
}
