//! Prints the values in a stream of JSON documents that match any of the patterns.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, panic, thread};

use clap::{ArgAction, ArgGroup, ArgMatches, Command, arg, value_parser};
use regex::{Regex, RegexBuilder, RegexSet};
use serde_json::{Value, json};

fn command() -> Command {
    let search = Command::new("search")
        .visible_alias("s")
        .about("Print the values that match")
        .arg(
            arg!(-e --regexp <PATTERN> "A pattern; repeat it for alternatives")
                .required(true)
                .action(ArgAction::Append),
        )
        .arg(arg!(-i --"ignore-case" "Fold case"))
        .arg(arg!(-c --count "Count the values that each pattern matches"))
        .arg(arg!(-r --replace <TEMPLATE> "Print each value with its matches replaced"))
        .arg(arg!(-g --groups "Print the capture groups of each match"))
        .arg(
            arg!(--expect <N> "Panic, and recover, unless this many values match")
                .value_parser(value_parser!(usize)),
        )
        .arg(
            arg!(--"dfa-bytes" <N> "Memory for the lazy DFA")
                .value_parser(value_parser!(u32).range(..1 << 30)),
        )
        .arg(arg!(--explain "Describe the options and the matching engines on standard error"))
        .group(ArgGroup::new("mode").args(["count", "replace", "groups"]))
        .arg(
            arg!([FILE] "Read this instead of standard input").value_parser(value_parser!(PathBuf)),
        );
    let print = Command::new("print")
        .about("Print the documents again")
        .arg(
            arg!(--style <STYLE> "The layout")
                .value_parser(["compact", "pretty", "debug"])
                .default_value("compact"),
        )
        .arg(
            arg!([FILE] "Read this instead of standard input").value_parser(value_parser!(PathBuf)),
        );
    Command::new("json-grep")
        .bin_name("json-grep")
        .version("1.0")
        .about("Search JSON documents")
        .after_help("Values are named by their JSON pointer.")
        .subcommand_required(true)
        .subcommands([search, print])
}

fn read_documents(options: &ArgMatches) -> Result<Vec<Value>, Box<dyn Error>> {
    let mut text = String::new();
    match options.get_one::<PathBuf>("FILE") {
        Some(path) => text = fs::read_to_string(path)?,
        None => _ = io::stdin().read_to_string(&mut text)?,
    }
    Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
}

/// Files the text of each scalar in `value` under its JSON pointer.
fn collect_scalars(pointer: String, value: &Value, scalars: &mut BTreeMap<String, String>) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_scalars(format!("{pointer}/{index}"), item, scalars);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                collect_scalars(format!("{pointer}/{key}"), field, scalars);
            }
        }
        Value::String(text) => _ = scalars.insert(pointer, text.clone()),
        other => _ = scalars.insert(pointer, other.to_string()),
    }
}

fn print_groups(regex: &Regex, pointer: &str, text: &str) {
    for captures in regex.captures_iter(text) {
        let groups: Vec<Value> = (regex.capture_names().zip(captures.iter()))
            .map(|(name, group)| json!([name, group.map(|group| (group.start(), group.len()))]))
            .collect();
        println!("{pointer}: {}", Value::from(groups));
    }
}

fn print_counts(
    patterns: &[&String],
    scalars: &BTreeMap<String, String>,
) -> Result<(), regex::Error> {
    let set = RegexSet::new(patterns)?;
    let mut counts = vec![0; set.len()];
    for index in scalars.values().flat_map(|text| set.matches(text)) {
        counts[index] += 1;
    }
    for (pattern, count) in patterns.iter().zip(counts) {
        println!(
            "{count:>5} {:>6.2}% {pattern:?}",
            100.0 * f64::from(count) / scalars.len() as f64
        );
    }
    Ok(())
}

/// Shows whether unwinding ran the destructors of the frames that it left.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        println!("leaving, panicking: {}", thread::panicking());
    }
}

fn expect_matches(expected: usize, found: usize) {
    let outcome = panic::catch_unwind(|| {
        let _farewell = Farewell;
        assert_eq!(found, expected, "wrong number of matches");
    });
    if let Err(payload) = outcome {
        println!("caught: {:?}", payload.downcast_ref::<String>());
    }
}

fn search(options: &ArgMatches) -> Result<(), Box<dyn Error>> {
    let patterns: Vec<&String> = options.get_many("regexp").into_iter().flatten().collect();
    let mut scalars = BTreeMap::new();
    collect_scalars(String::new(), &Value::Array(read_documents(options)?), &mut scalars);
    if options.get_flag("count") {
        return Ok(print_counts(&patterns, &scalars)?);
    }
    let mut found = 0;
    for pattern in patterns {
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(options.get_flag("ignore-case"));
        if let Some(&bytes) = options.get_one::<u32>("dfa-bytes") {
            builder.dfa_size_limit(bytes as usize);
        }
        let regex = builder.build()?;
        if options.get_flag("explain") {
            let engines = format!("{:#?}", regex.find_iter(""));
            println!("{pattern:?} takes {} lines to explain", engines.lines().count());
            eprintln!("{options:?}\n{engines}");
        }
        for (pointer, text) in scalars.iter().filter(|(_, text)| regex.is_match(text)) {
            found += 1;
            if let Some(template) = options.get_one::<String>("replace") {
                println!("{pointer}: {}", regex.replace_all(text, template));
            } else if options.get_flag("groups") {
                print_groups(&regex, pointer, text);
            } else {
                println!("{pointer}: {:?}", regex.find_iter(text).collect::<Vec<_>>());
            }
        }
    }
    if let Some(&expected) = options.get_one("expect") {
        expect_matches(expected, found);
    }
    Ok(())
}

fn print(options: &ArgMatches) -> Result<(), Box<dyn Error>> {
    for document in read_documents(options)? {
        match options.get_one::<String>("style").map(String::as_str) {
            Some("pretty") => println!("{document:#}"),
            Some("debug") => println!("{document:#?}"),
            _ => println!("{document}"),
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match command().get_matches().subcommand() {
        Some(("search", options)) => search(options),
        Some(("print", options)) => print(options),
        _ => unreachable!("clap requires a subcommand"),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("json-grep: {error}\n{error:?}");
    ExitCode::FAILURE
}
