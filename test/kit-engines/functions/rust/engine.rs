//! The functions that test/kit-engines/functions/calls.ts calls.

mod kit;

use std::collections::BTreeMap;

mod numbers {
    pub fn same_integer(n: i64) -> i64 {
        n
    }

    pub fn halve(x: f64) -> f64 {
        x / 2.0
    }
}

fn do_nothing() {
    println!("noise");
}

fn fill(items: &mut [i32], value: i64) {
    for item in items {
        *item = value as i32;
        assert!(value >= 0, "a negative filling");
    }
}

fn unwritable() -> BTreeMap<(u8, u8), u8> {
    [((1, 2), 3)].into()
}

fn to_do() -> Option<u8> {
    Some(1)
}

fn todo() -> Result<u8, ()> {
    Ok(2)
}

fn main() -> std::io::Result<()> {
    kit::serve(kit::functions![
        numbers::same_integer(i64),
        numbers::halve(f64),
        do_nothing(),
        fill(&mut [i32], i64),
        unwritable(),
        to_do(),
        todo(),
    ])
}
