//! An awkward engine, which test/kits.test.ts puts in place of the starter's.

mod kit;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;

use kit::{Checkpoint, Engine, Json, Recorder, Result, json, note, refuse};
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
    loose: Value,
    seed: u64,
}

#[derive(Serialize)]
struct Unit {
    hp: u8,
}

#[derive(Serialize)]
struct Miser {
    #[serde(flatten)]
    unit: Unit,
    gold: u8,
}

#[derive(Serialize)]
struct Bag {
    items: Vec<u8>,
    gold: u8,
}

type Link<T> = Cell<Option<&'static T>>;

#[derive(Serialize)]
struct World {
    units: [Citizen; 1],
}

#[derive(Serialize)]
struct Citizen {
    world: Link<World>,
}

#[derive(Serialize)]
struct List([Link<List>; 1]);

#[derive(Serialize)]
struct Chain(Link<Chain>);

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
enum Key {
    Number(u8),
    Text(&'static str),
}

#[derive(Serialize)]
enum Order {
    Follow { leader: Option<Option<u8>> },
}

fn looped<T>(value: T, link: impl Fn(&T) -> &Link<T>) -> &'static T {
    let value = &*Box::leak(Box::new(value));
    link(value).set(Some(value));
    value
}

fn with_extra(views: Checkpoint, kind: &str) -> Result<Checkpoint> {
    let mixed = |text| [BTreeMap::from([(Key::Number(1), 1), (Key::Text(text), 2)])];
    let unit = Unit { hp: 1 };
    match kind {
        "privateField" | "inheritedField" => views.view("extra", [Miser { unit, gold: 2 }]),
        "symbolKey" => views.view("extra", [BTreeMap::from([((1, 2), 3)])]),
        "computedMember" => views.view("extra", [unit]),
        "collectionWithField" | "collectionWithPrivateField" => views.view(
            "extra",
            [Bag {
                items: vec![1],
                gold: 2,
            }],
        ),
        "nestedNonFinite" => views.view(
            "extra",
            json!({ "a": [{ "b": f64::NAN }, [f32::INFINITY, -f64::INFINITY]] }),
        ),
        "nestedIntegers" => views.view(
            "extra",
            json!({ "a": [{ "b": (1u64 << 53) + 1 }, [i64::MIN, 1i128 << 53]] }),
        ),
        "sharedTwice" => views.view("extra", [&unit, &unit]),
        "deep" => views.view("extra", (0..50).fold(json!(1), |inner, _| json!([inner]))),
        "cycle" => {
            let units = [Citizen { world: None.into() }];
            views.view("extra", looped(World { units }, |it| &it.units[0].world))
        }
        "listCycle" => views.view("extra", looped(List([None.into()]), |it| &it.0[0])),
        "newtypeCycle" => views.view("extra", looped(Chain(None.into()), |it| &it.0)),
        "sameKeys" => views.view("extra", mixed("1")),
        "someNone" => views.view(
            "extra",
            BTreeMap::from([(7, Order::Follow { leader: Some(None) })]),
        ),
        "someUnit" => views.view("extra", [None, Some(())]),
        "someNoneInMacro" => views.view("extra", json!({ "a": vec![Some(None::<u8>)] })),
        "keyTwiceInMacro" => views.view("extra", json!({ "a": 1, "a": 2 })),
        _ => views.view("extra", mixed("one")),
    }
}

#[derive(Default)]
struct Awkward {
    inputs: Vec<Option<Value>>,
    loaded: Vec<u8>,
    extra: String,
    events: Vec<String>,
    looks: u32,
}

impl Engine for Awkward {
    const NAME: &str = "awkward";
    const VERSION: &str = "1";
    const FEATURES: Option<&[&str]> = Some(&[]);

    fn new_game(&mut self, _options: &Json) -> Result {
        self.inputs.clear();
        self.events.clear();
        Ok(())
    }

    fn load(&mut self, data: &[u8], name: &str, _options: &Json) -> Result {
        if name == "refuse" {
            return refuse("not a save");
        }
        self.events.clear();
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
            Some("hang") => hang(),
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
            "emit" => self
                .events
                .push(args["text"].as_str().ok_or("no text")?.into()),
            "looks" => return refuse(self.looks.to_string()),
            "hang" => hang(),
            "value" => self.extra = args["kind"].as_str().ok_or("no kind")?.into(),
            "panic" | "other" => panic!("out of cheese"),
            _ => self.extra = op.into(),
        }
        Ok(std::io::stdout().flush()?)
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        let extra = std::mem::take(&mut self.extra);
        if extra == "hangInCheckpoint" {
            hang();
        }
        self.looks += 1;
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
            loose: json!({
                "none": null,
                "empty": [[], {}],
                format!("key{}", 1): [-1, 1 + 1, null, 0.1f32, u128::MAX,],
                Self::NAME: true,
            }),
            seed: Json::new(json!(u64::MAX))?.parse()?,
        };
        let events = std::mem::take(&mut self.events);
        let views = Checkpoint::default()
            .caveat("awkward")
            .view("numbers", numbers)?
            .view("fields", fields)?
            .view("inputs", &self.inputs)?
            .view("title", "awkward")?
            .view("transcript", events.concat())?
            .view("events", events)?;
        with_extra(views, &extra)
    }
}

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

fn play_oddly(mut game: impl Engine) -> Result {
    game.new_game(&serde_json::from_str("{\n\"seed\": 1\n}")?)?;
    let text = (f64::NAN, f64::INFINITY, f64::NEG_INFINITY, "NaN");
    game.command("scribble", &Json::new(json!({ "text": text }))?)?;
    game.tick(f64::NAN, Some(&Json::new([f64::NEG_INFINITY])?))?;
    // A game reads its own checkpoint through serde.
    assert_eq!(
        json!(Checkpoint::default().view("events", [1])?),
        json!({ "views": { "events": [1] } })
    );
    Ok(())
}

fn main() -> Result {
    print!("banner");
    let mut words = std::env::args().skip(1);
    let Some(log) = words.next() else {
        return Ok(kit::serve(Awkward::default())?);
    };
    let mut recorder = Recorder::new(Awkward::default(), log);
    if let Some(every) = words.next() {
        recorder = recorder.every(every.parse()?);
    }
    match words.next() {
        Some(_) => play_oddly(recorder),
        None => Ok(kit::serve(recorder)?),
    }
}
