//! The engine-harness protocol loop, in one file. Implement [`Engine`] and pass one to [`serve`].
//!
//! ```toml
//! [dependencies]
//! base64 = "0.22"
//! serde = { version = "1", features = ["derive"] }
//! # Without float_roundtrip, a number may be read one bit off.
//! serde_json = { version = "1", features = ["float_roundtrip", "raw_value"] }
//! ```

#![allow(dead_code, reason = "no engine uses the whole kit")]

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize, Serializer, ser};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

pub type Result<T = (), E = Box<dyn Error>> = std::result::Result<T, E>;

/// A deterministic engine. Return [`refuse`] to say no; any other error, or a panic, is a fault.
pub trait Engine {
    const NAME: &str;
    const VERSION: &str;
    /// The version of the suite that this engine claims to match.
    const IMPLEMENTS: Option<&str> = None;
    /// What scenarios may list in `requires`. `None` claims everything.
    const FEATURES: Option<&[&str]> = None;

    /// Replaces the whole game, undrained output included.
    fn new_game(&mut self, options: &Json) -> Result;

    /// Applies one of the game's own commands.
    fn command(&mut self, op: &str, args: &Json) -> Result;

    /// Advances one step.
    fn tick(&mut self, dt: f64, input: Option<&Json>) -> Result;

    /// Gives the views to compare. It changes nothing, except that it drains the streams.
    fn checkpoint(&mut self) -> Result<Checkpoint>;

    /// Replaces the whole game with a save. `name` is a fixture's file name, and empty on a reload.
    fn load(&mut self, _data: &[u8], _name: &str, _options: &Json) -> Result {
        Err(Declined.into())
    }

    /// Gives what `load` accepts.
    fn save(&self) -> Result<Vec<u8>> {
        Err(Declined.into())
    }

    /// Gives a media type and a picture of the game, for people to look at.
    fn screenshot(&self) -> Result<(&str, Vec<u8>)> {
        Err(Declined.into())
    }
}

/// What `new_game`, `load`, `command` or `tick` returns when the game's rules say no.
pub fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Refusal(reason.into()).into())
}

/// JSON from a scenario: a command's arguments, the options of a start, or a tick's input.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    /// Reads it as a struct of yours, or as a `serde_json::Value`.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        Ok(serde_json::from_str(self.0.get())?)
    }
}

/// Built as in `Checkpoint::default().view("state", &self.state)?.view("events", events)`.
#[derive(Default, Serialize)]
pub struct Checkpoint {
    views: BTreeMap<String, Box<RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
}

impl Checkpoint {
    /// Adds a view, written as [`Exact`] describes.
    pub fn view(mut self, channel: &str, value: impl Serialize) -> Result<Self> {
        let json = to_raw_value(&Exact(value)).map_err(|error| format!("{channel}: {error}"))?;
        match self.views.insert(channel.to_owned(), json) {
            None => Ok(self),
            Some(_) => Err(format!("two views are named {channel}").into()),
        }
    }

    /// Adds a remark that is shown beside any difference at this checkpoint.
    pub fn caveat(mut self, text: impl Into<String>) -> Self {
        self.caveats.push(text.into());
        self
    }
}

/// Records a value from inside a step, for `harness explain`. It does nothing unless the harness has asked.
///
/// Mark a helper that calls it `#[track_caller]`, and the note is placed at the helper's caller.
#[inline]
#[track_caller]
pub fn note(name: &str, value: impl Serialize) {
    if NOTING.load(Ordering::Relaxed) {
        keep(name, value, Location::caller());
    }
}

const MAX_NOTES: usize = 100_000;

static NOTING: AtomicBool = AtomicBool::new(false);
static KEPT: Mutex<Notes> = Mutex::new(Notes {
    notes: Vec::new(),
    dropped: None,
});

#[derive(Default, Serialize)]
struct Notes {
    notes: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dropped: Option<u64>,
}

#[derive(Serialize)]
struct Note {
    name: String,
    value: Box<RawValue>,
    at: [String; 1],
}

fn kept() -> MutexGuard<'static, Notes> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cold]
fn keep(name: &str, value: impl Serialize, at: &Location) {
    // Writing runs the engine's own code, so the lock is not held meanwhile.
    let has_room = kept().notes.len() < MAX_NOTES;
    let note = has_room.then(|| Note {
        name: name.to_owned(),
        value: catch_unwind(AssertUnwindSafe(|| to_raw_value(&Exact(value))))
            .unwrap_or_else(|_| Err(ser::Error::custom("a panic")))
            .or_else(|error| to_raw_value(&format!("unwritable: {error}")))
            .unwrap_or_default(),
        at: [format!("{}:{}", at.file(), at.line())],
    });
    let mut kept = kept();
    match note {
        Some(note) if kept.notes.len() < MAX_NOTES => kept.notes.push(note),
        _ => *kept.dropped.get_or_insert(0) += 1,
    }
}

/// Answers requests on stdin until it closes. From here on, all that is printed goes to stderr.
///
/// With `HARNESS_CONNECT` set it answers on that socket, and leaves stdin and stdout alone.
pub fn serve(engine: impl Engine) -> io::Result<()> {
    let (address, token) = (
        take_variable("HARNESS_CONNECT"),
        take_variable("HARNESS_TOKEN"),
    );
    if address.is_empty() {
        let mut wire = take_stdout()?;
        // Something printed before now may have left its line open.
        wire.write_all(b"\n")?;
        return answer_all(engine, &mut io::stdin().lock(), &mut wire);
    }
    let socket = connect(&address, &token).unwrap_or_else(|error| {
        eprintln!("cannot connect to the harness at {address} (HARNESS_CONNECT): {error}");
        std::process::exit(1)
    });
    // A reset is one way for a socket to close.
    answer_all(engine, &mut BufReader::new(&socket), &mut &socket).or(Ok(()))
}

fn take_variable(name: &str) -> String {
    let Ok(value) = std::env::var(name) else {
        return String::new();
    };
    // SAFETY: std locks the environment, so this could race only with C code in a thread started before `serve`.
    unsafe { std::env::remove_var(name) };
    value
}

fn connect(address: &str, token: &str) -> io::Result<TcpStream> {
    let mut socket = TcpStream::connect(address)?;
    socket.set_nodelay(true)?;
    socket.write_all(format!("{token}\n").as_bytes())?;
    Ok(socket)
}

fn answer_all(
    mut engine: impl Engine,
    requests: &mut dyn BufRead,
    wire: &mut dyn Write,
) -> io::Result<()> {
    for line in requests.split(b'\n') {
        let line = line?;
        if line.starts_with(b"{") {
            wire.write_all(answer(&mut engine, &line).as_bytes())?;
            wire.flush()?;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    id: serde_json::Value,
    method: String,
    params: Option<Json>,
}

fn answer(engine: &mut impl Engine, line: &[u8]) -> String {
    let failure = |id, code: i32, message: String| {
        let error = json!({ "code": code, "message": message });
        format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": id, "error": error })
        )
    };
    let Request { id, method, params } = match serde_json::from_slice(line) {
        Ok(request) => request,
        Err(error) => return failure(json!(null), -32700, error.to_string()),
    };
    let params = params.unwrap_or(Json(Box::default()));
    match catch_unwind(AssertUnwindSafe(|| dispatch(engine, &method, &params))) {
        Ok(Ok(result)) => format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{result}}}\n"),
        Ok(Err(error)) if error.is::<Declined>() => {
            failure(id, -32601, format!("{error}: {method}"))
        }
        Ok(Err(error)) => failure(id, -32603, error.to_string()),
        Err(panic) => {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(panic.downcast_ref::<&str>().copied());
            failure(
                id,
                -32603,
                format!("panic: {}", message.unwrap_or("see stderr")),
            )
        }
    }
}

#[derive(Deserialize)]
struct NewGameParams {
    options: Json,
}

#[derive(Deserialize)]
struct LoadParams {
    data: String,
    name: String,
    options: Json,
}

#[derive(Deserialize)]
struct CommandParams {
    op: String,
    args: Json,
}

#[derive(Deserialize)]
struct TickParams {
    dt: f64,
    times: u64,
    input: Option<Json>,
}

#[derive(Deserialize)]
struct NotesParams {
    on: bool,
}

/// Gives a method's result as JSON text.
fn dispatch<E: Engine>(engine: &mut E, method: &str, params: &Json) -> Result<String> {
    match method {
        "initialize" => {
            let mut about = json!({ "protocol": 1, "name": E::NAME, "version": E::VERSION, "pipelining": true });
            if let Some(implements) = E::IMPLEMENTS {
                about["implements"] = json!(implements);
            }
            if let Some(features) = E::FEATURES {
                about["features"] = json!(features);
            }
            Ok(about.to_string())
        }
        "newGame" => outcome(engine.new_game(&params.parse::<NewGameParams>()?.options)),
        "load" => {
            let LoadParams {
                data,
                name,
                options,
            } = params.parse()?;
            outcome(engine.load(&BASE64_STANDARD.decode(data)?, &name, &options))
        }
        "command" => {
            let CommandParams { op, args } = params.parse()?;
            outcome(engine.command(&op, &args))
        }
        "tick" => {
            let TickParams { dt, times, input } = params.parse()?;
            outcome((0..times).try_for_each(|_| engine.tick(dt, input.as_ref())))
        }
        "checkpoint" => Ok(serde_json::to_string(&engine.checkpoint()?)?),
        "save" => Ok(json!({ "data": BASE64_STANDARD.encode(engine.save()?) }).to_string()),
        "screenshot" => {
            let (media_type, picture) = engine.screenshot()?;
            Ok(
                json!({ "mediaType": media_type, "data": BASE64_STANDARD.encode(picture) })
                    .to_string(),
            )
        }
        "notes" => {
            let NotesParams { on } = params.parse()?;
            let taken = std::mem::take(&mut *kept());
            NOTING.store(on, Ordering::Relaxed);
            Ok(serde_json::to_string(&(!on).then_some(taken))?)
        }
        _ => Err(Declined.into()),
    }
}

fn outcome(result: Result) -> Result<String> {
    let outcome = match result {
        Ok(()) => json!({ "ok": true }),
        Err(error) => json!({ "ok": false, "reason": error.downcast::<Refusal>()?.0 }),
    };
    Ok(outcome.to_string())
}

#[derive(Debug)]
struct Refusal(String);

impl Error for Refusal {}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug)]
struct Declined;

impl Error for Declined {}

impl Display for Declined {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Method not found")
    }
}

/// Gives the real stdout, and points the process's own at stderr.
#[cfg(unix)]
fn take_stdout() -> io::Result<impl Write> {
    use std::ffi::c_int;
    use std::os::fd::AsFd;
    unsafe extern "C" {
        fn dup2(from: c_int, to: c_int) -> c_int;
    }
    let wire = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: descriptor 1 stays open, so nothing that refers to it dangles.
    match unsafe { dup2(2, 1) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(std::fs::File::from(wire)),
    }
}

#[cfg(windows)]
fn take_stdout() -> io::Result<impl Write> {
    use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};
    const STD_OUTPUT_HANDLE: u32 = -11_i32 as u32;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetStdHandle(which: u32, handle: RawHandle) -> i32;
    }
    let wire = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: the handle of stderr lives as long as the process.
    match unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(std::fs::File::from(wire)),
    }
}

/// WASI cannot copy a descriptor, so there prints stay on stdout, where the harness takes whole lines as log.
#[cfg(not(any(unix, windows)))]
fn take_stdout() -> io::Result<impl Write> {
    Ok(io::stdout())
}

/// Serializes a value with no number distorted, at any depth: NaN, the infinities and integers past 2^53
/// become strings, and an `f32` is widened.
///
/// Views get this by themselves. But `json!` turns NaN into null before the kit sees it, so there write
/// `json!({ "x": Exact(x) })`.
pub struct Exact<T>(pub T);

impl<T: Serialize> Serialize for Exact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Wrapped(serializer))
    }
}

/// A serializer, or one of its compound states, that applies [`Exact`] to all that passes through it.
struct Wrapped<S>(S);

macro_rules! forward {
    ($($method:ident($($arg:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($arg: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($arg),*)
        }
    )*};
}

macro_rules! forward_wide_integer {
    ($($method:ident($type:ty);)*) => {$(
        fn $method(self, value: $type) -> Result<S::Ok, S::Error> {
            if value.abs_diff(0) <= 1 << 53 { self.0.$method(value) } else { self.0.collect_str(&value) }
        }
    )*};
}

macro_rules! forward_wrapper {
    ($($method:ident($($arg:ident: $type:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($arg: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($arg,)* &Exact(value))
        }
    )*};
}

macro_rules! forward_compound {
    ($($method:ident($($arg:ident: $type:ty),*) -> $state:ident;)*) => {$(
        type $state = Wrapped<S::$state>;

        fn $method(self, $($arg: $type),*) -> Result<Self::$state, S::Error> {
            self.0.$method($($arg),*).map(Wrapped)
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for Wrapped<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        match value {
            f64::INFINITY => self.0.serialize_str("Infinity"),
            f64::NEG_INFINITY => self.0.serialize_str("-Infinity"),
            _ if value.is_nan() => self.0.serialize_str("NaN"),
            _ => self.0.serialize_f64(value),
        }
    }

    forward_wide_integer! {
        serialize_i64(i64); serialize_i128(i128); serialize_u64(u64); serialize_u128(u128);
    }

    forward! {
        serialize_i8(value: i8); serialize_i16(value: i16); serialize_i32(value: i32);
        serialize_u8(value: u8); serialize_u16(value: u16); serialize_u32(value: u32);
        serialize_bool(value: bool); serialize_char(value: char); serialize_str(value: &str);
        serialize_bytes(value: &[u8]); serialize_none(); serialize_unit(); serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    forward_wrapper! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    forward_compound! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant;
    }
}

macro_rules! forward_members {
    ($($state:ident { $($method:ident($($key:ident)?)),* })*) => {$(
        impl<S: ser::$state> ser::$state for Wrapped<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Exact(value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

forward_members! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
