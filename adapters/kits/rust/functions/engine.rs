//! A starter engine that serves functions. Replace them with your own.

mod kit;

fn add(a: f64, b: f64) -> f64 {
    a + b
}

fn words(text: &str) -> Result<Vec<&str>, &'static str> {
    if text.is_empty() {
        return Err("the text is empty");
    }
    Ok(text.split(' ').collect())
}

fn main() -> std::io::Result<()> {
    kit::serve(kit::functions![add(f64, f64), words(&str)])
}
