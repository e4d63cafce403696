//! An awkward engine, which test/kits.test.ts puts in place of the starter's.

mod kit;

use std::collections::BTreeMap;
use std::io::Write;

use kit::{Checkpoint, Engine, Json, Recorder, Result, note, refuse};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Numbers {
    non_finite: [f64; 3],
    integers: (i64, i64, i64, u64),
    singles: [f32; 2],
    doubles: [f64; 5],
}

#[derive(Default, Serialize)]
struct Fields {
    none: Option<f64>,
    some: Option<f64>,
}

#[derive(Default)]
struct Awkward {
    inputs: Vec<Option<Value>>,
    loaded: Vec<u8>,
    extra: Option<BTreeMap<(u8, u8), u8>>,
}

impl Engine for Awkward {
    const NAME: &str = "awkward";
    const VERSION: &str = "1";
    const FEATURES: Option<&[&str]> = Some(&[]);

    fn new_game(&mut self, _options: &Json) -> Result {
        self.inputs.clear();
        Ok(())
    }

    fn load(&mut self, data: &[u8], _name: &str, _options: &Json) -> Result {
        self.loaded = data.to_vec();
        Ok(())
    }

    fn screenshot(&self) -> Result<(&str, Vec<u8>)> {
        Ok(("image/png", self.loaded.clone()))
    }

    fn tick(&mut self, _dt: f64, input: Option<&Json>) -> Result {
        let input: Option<Value> = input.map(Json::parse).transpose()?;
        match input.as_ref().and_then(Value::as_str) {
            Some("refuse") => return refuse("paused"),
            Some("panic") => panic!("out of cheese"),
            _ => self.inputs.push(input),
        }
        Ok(())
    }

    fn command(&mut self, op: &str, args: &Json) -> Result {
        let args: Value = args.parse()?;
        match op {
            "print" => print!("stray print"),
            "quote" => return refuse(args["text"].as_str().ok_or("no text")?),
            "integer" => return refuse(args["n"].to_string()),
            "scribble" => {} // The arguments cannot be changed.
            "note" => {
                let mut list = vec![1];
                note("list", &list);
                list.push(2);
                note("exact", (f64::NAN, u64::MAX));
                note("unwritable", BTreeMap::from([((1, 2), 3)]));
            }
            "flood" => (0..1_000_000).for_each(|count| note("count", count)),
            "surroundings" => {
                let typed = std::io::stdin().lines().next().ok_or("no line")??;
                let variables = ["HARNESS_CONNECT", "HARNESS_TOKEN"].map(std::env::var);
                return refuse(typed + &variables.into_iter().flatten().collect::<String>());
            }
            "pairKeys" => self.extra = Some(BTreeMap::from([((1, 2), 3)])),
            _ => panic!("out of cheese"),
        }
        Ok(std::io::stdout().flush()?)
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        let exact = 1 << 53;
        let numbers = Numbers {
            non_finite: [f64::NAN, f64::INFINITY, f64::NEG_INFINITY],
            integers: (exact, exact + 1, i64::MIN, u64::MAX),
            singles: [0.1, f32::NAN],
            doubles: [1234.5, (exact + 2) as f64, 2f64.powi(60), 1e21, 5e-324],
        };
        let fields = Fields {
            none: None,
            some: Some(f64::NAN),
        };
        Checkpoint::default()
            .caveat("awkward")
            .view("numbers", numbers)?
            .view("fields", fields)?
            .view("inputs", &self.inputs)?
            .view("extra", self.extra.take())
    }
}

fn main() -> std::io::Result<()> {
    print!("banner");
    let mut words = std::env::args().skip(1);
    let Some(log) = words.next() else {
        return kit::serve(Awkward::default());
    };
    let recorder = Recorder::new(Awkward::default(), log);
    kit::serve(match words.next() {
        Some(every) => recorder.every(every.parse().expect("a number")),
        None => recorder,
    })
}
