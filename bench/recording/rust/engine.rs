//! A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds.

#[rustfmt::skip] // It is copied here only for the build.
mod kit;

use std::time::Instant;

use kit::{Checkpoint, Engine, Json, Recorder, Result, json};
use serde::Serialize;

#[derive(Serialize)]
struct Unit {
    id: u32,
    x: f64,
    y: f64,
    hp: u32,
}

struct Crowd(Vec<Unit>);

impl Engine for Crowd {
    const NAME: &str = "crowd";
    const VERSION: &str = "1";

    fn new_game(&mut self, _options: &Json) -> Result {
        Ok(())
    }

    fn command(&mut self, _op: &str, _args: &Json) -> Result {
        Ok(())
    }

    fn tick(&mut self, _dt: f64, _input: Option<&Json>) -> Result {
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        Checkpoint::default().view("units", &self.0)
    }
}

fn play(mut game: impl Engine, frames: u32) -> Result {
    let mut times = Vec::new();
    game.new_game(&Json::new(json!({}))?)?;
    for frame in 0..frames {
        let began = Instant::now();
        if frame % 60 == 30 {
            game.command("jump", &Json::new(json!({ "height": 2 }))?)?;
        }
        let input = Json::new(json!({ "aim": f64::from(frame) / 7.0, "fire": true }))?;
        game.tick(1.0 / 60.0, Some(&input))?;
        times.push((began.elapsed().as_secs_f64() * 1000.0).to_string());
    }
    println!("{}", times.join("\n"));
    Ok(())
}

fn main() -> Result {
    let unit = |id| Unit {
        id,
        x: f64::from(id) / 7.0,
        y: f64::from(id) / 13.0,
        hp: 100,
    };
    let crowd = Crowd((0..360).map(unit).collect());
    let mut words = std::env::args().skip(1);
    let frames = words.next().ok_or("no FRAMES")?.parse()?;
    match words.next() {
        Some(log) => play(Recorder::new(crowd, log), frames),
        None => play(crowd, frames),
    }
}
