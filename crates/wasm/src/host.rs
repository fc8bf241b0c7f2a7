//! What the module asks of its host: calls, reports, and the storage of tables. Only numbers and bytes pass, so the
//! build needs no generator of bindings.
#![allow(unsafe_code)]
use serde_json::{Value, json};
use slidepdb_engine::{Event, Observer, Progress, SolveObserver, Storage, text};

mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn take_call(into: *mut u8, len: usize);
        pub fn send(json: *const u8, len: usize);
        /// Negative if there is no such file.
        pub fn stored_bytes(name: *const u8, name_len: usize) -> f64;
        pub fn read(name: *const u8, name_len: usize, into: *mut u8, len: usize);
        pub fn write(
            name: *const u8,
            name_len: usize,
            header: *const u8,
            header_len: usize,
            rest: *const u8,
            len: usize,
        );
        /// From 0 up to 1.
        pub safe fn random() -> f64;
    }
}

pub fn take_call(bytes: usize) -> Vec<u8> {
    let mut call = vec![0; bytes];
    // SAFETY: the host stays within the slices that it gets, and keeps none. That holds for each call in this file.
    unsafe { imports::take_call(call.as_mut_ptr(), bytes) };
    call
}

pub fn send(message: &Value) {
    let json = message.to_string();
    // SAFETY: as in `take_call`.
    unsafe { imports::send(json.as_ptr(), json.len()) };
}

/// The module has no randomness of its own.
pub fn fresh_seed() -> u64 {
    imports::random().to_bits()
}

#[derive(Debug)]
pub struct Host;

impl Storage for Host {
    fn bytes_of(&self, name: &str) -> Option<u64> {
        // SAFETY: as in `take_call`.
        let bytes = unsafe { imports::stored_bytes(name.as_ptr(), name.len()) };
        (bytes >= 0.0).then_some(bytes as u64)
    }

    fn read(&self, name: &str, bytes: &mut [u8]) {
        // SAFETY: as in `take_call`.
        unsafe { imports::read(name.as_ptr(), name.len(), bytes.as_mut_ptr(), bytes.len()) };
    }

    fn write(&self, name: &str, header: &[u8], content: &[u8]) {
        // SAFETY: as in `take_call`.
        unsafe {
            imports::write(name.as_ptr(), name.len(), header.as_ptr(), header.len(), content.as_ptr(), content.len());
        }
    }
}

impl Observer for Host {
    fn report(&self, event: Event<'_>) {
        match event {
            Event::Notice(notice) => send(&json!({"notice": notice})),
            Event::Progress { task, done, total } => {
                send(&json!({"progress": {"task": task, "done": done, "total": total}}))
            }
            Event::Making { .. } => {}
        }
    }
}

impl SolveObserver for Host {
    fn searching(&self, progress: &Progress) {
        let Progress { lower_bound, best, expanded, per_second, left_in_iteration, left_at_most, .. } = *progress;
        send(&json!({"progress": {
            "task": "searching",
            "lower_bound": lower_bound,
            "best": best,
            "expanded": expanded,
            "per_second": per_second,
            "left_in_iteration": left_in_iteration.as_secs_f64(),
            "left_at_most": left_at_most.map(|left| left.as_secs_f64()),
            "text": text::progress(progress),
        }}));
    }
}
