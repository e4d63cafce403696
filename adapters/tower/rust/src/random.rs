use serde::Serialize;

use crate::kit::note;

#[derive(Serialize)]
pub struct Mulberry32(pub u32);

impl Mulberry32 {
    /// Draws a number in [0, 1).
    #[track_caller]
    pub fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x6d2b79f5);
        let mut bits = (self.0 ^ (self.0 >> 15)).wrapping_mul(self.0 | 1);
        bits ^= bits.wrapping_add((bits ^ (bits >> 7)).wrapping_mul(bits | 61));
        bits ^= bits >> 14;
        note("draw", bits);
        f64::from(bits) / 4294967296.0
    }
}
