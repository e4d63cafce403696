//! tetris_core, with a seeded generator. `snapshot.rs` is added to its source, whose fields are private.

#[rustfmt::skip] // It is copied here only for the build.
mod kit;

use kit::{Checkpoint, Engine, Json, Result, refuse};
use serde::Deserialize;
use std::{cell::Cell, rc::Rc};
use tetris_core::{Action, Game, Randomizer, Size, Snapshot};

#[derive(Clone)]
struct Dice(Rc<Cell<u32>>);

impl Randomizer for Dice {
    fn random_between(&self, first: i32, last: i32) -> i32 {
        let state = self.0.get().wrapping_mul(1664525).wrapping_add(1013904223);
        self.0.set(state);
        first + (state >> 16) as i32 % (last - first + 1)
    }
}

#[derive(Deserialize)]
struct Start {
    seed: u32,
}

#[derive(Default)]
struct Wells(Option<(Game, Dice)>);

impl Wells {
    fn game(&mut self) -> Result<&mut Game> {
        Ok(&mut self.0.as_mut().ok_or("no game")?.0)
    }
}

impl Engine for Wells {
    const NAME: &str = "wells";
    const VERSION: &str = "1";

    fn new_game(&mut self, options: &Json) -> Result {
        let dice = Dice(Rc::new(Cell::new(options.parse::<Start>()?.seed)));
        let size = Size {
            height: 16,
            width: 10,
        };
        self.0 = Some((Game::new(&size, Box::new(dice.clone())), dice));
        Ok(())
    }

    fn tick(&mut self, dt: f64, _input: Option<&Json>) -> Result {
        self.game()?.update(dt);
        Ok(())
    }

    fn command(&mut self, op: &str, _args: &Json) -> Result {
        self.game()?.perform(match op {
            "moveLeft" => Action::MoveLeft,
            "moveRight" => Action::MoveRight,
            "rotate" => Action::Rotate,
            _ => return Err(format!("unknown op: {op}").into()),
        });
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        let game = self.game()?;
        let places = game.draw().into_iter().map(|block| block.position());
        let blocks: Vec<_> = places.map(|place| (place.x, place.y)).collect();
        Checkpoint::default()
            .view("blocks", blocks)?
            .view("score", game.get_score())
    }

    fn save(&self) -> Result<Vec<u8>> {
        let (game, dice) = self.0.as_ref().ok_or("no game")?;
        Ok(serde_json::to_vec(&(game.snapshot(), dice.0.get()))?)
    }

    fn load(&mut self, data: &[u8], _name: &str, _options: &Json) -> Result {
        let (snapshot, state): (Snapshot, u32) =
            serde_json::from_slice(data).or_else(|_| refuse("not a save"))?;
        let dice = Dice(Rc::new(Cell::new(state)));
        self.0 = Some((Game::restore(snapshot, Box::new(dice.clone())), dice));
        Ok(())
    }
}

fn main() -> std::io::Result<()> {
    kit::serve(Wells::default())
}
