//! The runtime of a value trace; see ../README.md.
//!
//! A site's type is seldom written, and may have no trait that shows it. So values are told by the names of their types.

use std::any::{Any, type_name};
use std::cell::Cell;
use std::collections::HashSet;
use std::fs::{File, read_to_string};
use std::io::Write;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant, SystemTime};

const ITEMS: usize = 8;

struct Trace {
    folder: Option<String>,
    file: Option<File>,
    pending: String,
    mark: String,
    budget: isize,
    checked: Option<Instant>,
    seen: Option<HashSet<(u32, bool)>>,
}

thread_local! {
    static LATEST: Cell<u32> = const { Cell::new(0) };
    static IS_MAIN: bool = std::thread::current().name() == Some("main");
}

extern "C" {
    fn atexit(callback: extern "C" fn()) -> i32;
}

extern "C" fn flush_at_exit() {
    trace().flush();
}

fn trace() -> MutexGuard<'static, Trace> {
    static TRACE: OnceLock<Mutex<Trace>> = OnceLock::new();
    let trace = TRACE.get_or_init(|| {
        // SAFETY: the C runtime only keeps the function, to call it at the end.
        unsafe { atexit(flush_at_exit) };
        let (folder, pending, mark) = (
            std::env::var("HARNESS_TRACE").ok(),
            String::new(),
            String::new(),
        );
        Mutex::new(Trace {
            folder,
            file: None,
            pending,
            mark,
            budget: 0,
            checked: None,
            seen: std::env::var_os("HARNESS_ONCE").map(|_| HashSet::new()),
        })
    });
    trace
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl Trace {
    fn flush(&mut self) {
        let Some(folder) = &self.folder else { return };
        if self.file.is_none() {
            self.file = File::create(format!("{folder}/{}.trace", std::process::id())).ok();
        }
        if let Some(file) = &mut self.file {
            let _ = file.write_all(self.pending.as_bytes());
        }
        self.pending.clear();
    }

    fn is_on(&mut self) -> bool {
        let Some(folder) = &self.folder else {
            return false;
        };
        if !matches!(self.checked, Some(at) if at.elapsed() < Duration::from_millis(1)) {
            self.checked = Some(Instant::now());
            let control = read_to_string(format!("{folder}/control")).unwrap_or_default();
            if let Some((mark, budget)) = control
                .split_once(' ')
                .filter(|(mark, _)| *mark != self.mark)
            {
                (self.mark, self.budget) = (mark.to_owned(), budget.parse().unwrap_or(0));
                self.seen.iter_mut().for_each(HashSet::clear);
                self.pending += &format!("#{mark}\n");
            }
            self.flush();
        }
        self.budget > 0
    }

    fn write(&mut self, line: &str) {
        self.budget -= line.len() as isize;
        self.pending += if self.budget > 0 { line } else { "!\n" };
    }
}

fn is_main() -> bool {
    IS_MAIN.try_with(|is_main| *is_main).unwrap_or(false)
}

fn quoted(text: &str) -> String {
    let (bytes, size) = (text.as_bytes(), text.len());
    let part = String::from_utf8_lossy;
    let shown = if size > 64 {
        format!(
            "{}…{}…{size}",
            part(&bytes[..48]),
            part(&bytes[size - 16..])
        )
    } else {
        text.to_owned()
    };
    format!("\"{}\"", shown.replace('\n', "\\n"))
}

fn listed<T>(items: &[T], show: fn(&T) -> String) -> String {
    let rest = (items.len() > ITEMS).then(|| format!("+{}", items.len() - ITEMS));
    format!(
        "[{}]",
        items
            .iter()
            .take(ITEMS)
            .map(show)
            .chain(rest)
            .collect::<Vec<_>>()
            .join(",")
    )
}

/// `at` must point to a value of the type `name`, which has `T` as its only item.
unsafe fn look_at<T>(name: &str, at: *const u8, show: fn(&T) -> String) -> Option<String> {
    let (before, after) = name.split_once(type_name::<T>())?;
    Some(match (before, after) {
        ("", "") => show(&*at.cast::<T>()),
        ("core::option::Option<", ">") => (*at.cast::<Option<T>>())
            .as_ref()
            .map_or("null".into(), show),
        ("alloc::vec::Vec<", ">") => listed(&*at.cast::<Vec<T>>(), show),
        ("&[" | "&mut [", "]") => listed(*at.cast::<&[T]>(), show),
        _ => return None,
    })
}

/// `at` must point to a value of the type `name`.
unsafe fn look(name: &str, at: *const u8) -> String {
    macro_rules! try_each {
        ($($kind:ty => $show:expr),*) => { $(if let Some(text) = look_at::<$kind>(name, at, $show) { return text; })* };
        ($($kind:ty),*) => { try_each!($($kind => |value| value.to_string()),*) };
    }
    let pointee = name.strip_prefix("&mut ").or(name.strip_prefix('&'));
    if let Some(pointee) = pointee
        .filter(|one| !one.starts_with(['[', '(']) && *one != "str" && !one.starts_with("dyn "))
    {
        return look(pointee, *at.cast::<*const u8>());
    }
    if name.starts_with("std::collections::hash::") {
        return "unordered".into();
    }
    try_each!(
        bool, usize, i32, i64, u32, u64, u8, u16, i8, i16, isize, u128, i128
    );
    try_each!(
        f64 => |value| value.to_string().replace("inf", "Infinity"),
        f32 => |value| f64::from(*value).to_string().replace("inf", "Infinity"),
        char => |value| quoted(&value.to_string()),
        String => |value| quoted(value),
        &str => |value| quoted(value)
    );
    "?".into()
}

fn record(site: u32, holds: bool, text: &dyn Fn() -> String) {
    LATEST.with(|latest| latest.set(site));
    let mut trace = trace();
    if trace.is_on() && trace.seen.iter_mut().all(|seen| seen.insert((site, holds))) {
        trace.write(&format!(
            "{}{site} {}\n",
            if is_main() { "" } else { "~" },
            text()
        ));
    }
}

pub fn see<T>(site: u32, value: &T) {
    let (name, at) = (type_name::<T>(), (value as *const T).cast::<u8>());
    // SAFETY: the pointer is to a live value of the type that is named.
    record(site, name == "bool" && unsafe { *at != 0 }, &|| unsafe {
        look(name, at)
    });
}

pub fn value<T>(site: u32, value: T) -> T {
    see(site, &value);
    value
}

pub fn at(site: u32) {
    static ONCE: OnceLock<bool> = OnceLock::new();
    if *ONCE.get_or_init(|| trace().seen.is_some()) {
        record(site, false, &|| "?".into());
    }
    LATEST.with(|latest| latest.set(site));
}

/// Ends its call as it is dropped.
pub struct Call(u32);

pub fn enter(site: u32) -> Call {
    let (from, mut trace) = (LATEST.with(Cell::get), trace());
    if trace.seen.is_none() && trace.is_on() && is_main() {
        trace.write(&format!(">{site} {from}\n"));
    }
    Call(from)
}

impl Drop for Call {
    fn drop(&mut self) {
        LATEST.with(|latest| latest.set(self.0));
        let mut trace = trace();
        if trace.seen.is_none() && trace.budget > 0 && is_main() {
            trace.write("<\n");
        }
    }
}

/// A reading of the clock, or one that never changes.
pub fn pinned<T: Any>(mut reading: T) -> T {
    static FIRST: OnceLock<Instant> = OnceLock::new();
    if std::env::var("HARNESS_PIN").is_ok_and(|sources| sources.contains("clock")) {
        let any: &mut dyn Any = &mut reading;
        if let Some(time) = any.downcast_mut::<SystemTime>() {
            *time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        } else if let Some(instant) = any.downcast_mut::<Instant>() {
            *instant = *FIRST.get_or_init(Instant::now);
        } else if let Some(duration) = any.downcast_mut::<Duration>() {
            *duration = Duration::ZERO;
        }
    }
    reading
}
