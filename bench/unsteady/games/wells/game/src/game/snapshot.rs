//! Ours: saves for tetris_core, which has none.

use super::{ActiveFigure, Board, Game, GameState, Randomizer};

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Snapshot {
    board: Board,
    score: u64,
    active: ActiveFigure,
    next: ActiveFigure,
    waiting_time: f64,
    is_over: bool,
}

impl Game {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            board: self.board.clone(),
            score: self.score,
            active: self.active.clone(),
            next: self.next.clone(),
            waiting_time: self.waiting_time,
            is_over: self.is_game_over(),
        }
    }

    pub fn restore(saved: Snapshot, randomizer: Box<dyn Randomizer>) -> Game {
        Game {
            board: saved.board,
            score: saved.score,
            active: saved.active,
            next: saved.next,
            waiting_time: saved.waiting_time,
            randomizer,
            state: if saved.is_over {
                GameState::GameOver
            } else {
                GameState::Playing
            },
        }
    }
}
