//! A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game.

mod kit;

// Use the kit's json!, since serde_json's makes NaN and the infinities null.
use kit::{Checkpoint, Engine, Json, Result, json, note, refuse};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct State {
    rng: u32,
    water: f64,
    coins: u64,
}

#[derive(Deserialize)]
struct Start {
    seed: u32,
}

#[derive(Deserialize)]
struct Sale {
    litres: u32,
}

#[derive(Default)]
struct Barrel {
    state: State,
    events: Vec<String>,
}

impl Barrel {
    /// Mulberry32: a number from 0 up to 1.
    #[track_caller]
    fn random(&mut self) -> f64 {
        self.state.rng = self.state.rng.wrapping_add(0x6d2b79f5);
        let mut t = self.state.rng;
        t = (t ^ (t >> 15)).wrapping_mul(t | 1);
        t ^= t.wrapping_add((t ^ (t >> 7)).wrapping_mul(t | 61));
        t ^= t >> 14;
        note("draw", t);
        f64::from(t) / 4294967296.0
    }
}

impl Engine for Barrel {
    const NAME: &str = "barrel-rust";
    const VERSION: &str = "0.1.0";

    fn new_game(&mut self, options: &Json) -> Result {
        *self = Self::default();
        self.state.rng = options.parse::<Start>()?.seed;
        Ok(())
    }

    fn tick(&mut self, dt: f64, _input: Option<&Json>) -> Result {
        let rain = self.random();
        self.state.water += rain * dt;
        if rain > 0.9 {
            self.events.push("downpour".into());
        }
        Ok(())
    }

    fn command(&mut self, op: &str, args: &Json) -> Result {
        match op {
            "roll" => {
                let pips = 1 + (self.random() * 6.0) as u64;
                self.state.coins += pips;
                self.events.push(format!("rolled {pips}"));
            }
            "sell" => {
                let Sale { litres } = args.parse()?;
                if f64::from(litres) > self.state.water {
                    return refuse("not enough water");
                }
                self.state.water -= f64::from(litres);
                self.state.coins += 3 * u64::from(litres);
                self.events.push(format!("sold {litres}"));
            }
            _ => return Err(format!("unknown op: {op}").into()),
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        Checkpoint::default()
            .view("state", &self.state)?
            .view("events", std::mem::take(&mut self.events))
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(json!(self.state).to_string().into_bytes())
    }

    fn load(&mut self, data: &[u8], _name: &str, _options: &Json) -> Result {
        self.state = serde_json::from_slice(data).or_else(|_| refuse("not a save"))?;
        self.events.clear();
        Ok(())
    }
}

fn main() -> std::io::Result<()> {
    kit::serve(Barrel::default())
}
