//! The other side of these calls is `web/host.js`.
#![expect(unsafe_code, reason = "calls into the browser")]

use crate::{GAMES, Options, Session, Setup};
use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use dacapo::data::{Recorder, Replay, Scene};
use dacapo::{Registry, World};
use dacapo_online::{Link, Token};
use serde::{Serialize, de::DeserializeOwned};
use std::ffi::OsString;
use std::io;
use std::path::Path;

// SAFETY: `web/host.js` defines these functions with these signatures. They touch only the
// memory that a pointer and the length after it describe, and only during the call.
#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn arcade_now() -> f64;
    /// Hands `body` to the page's handler for `request`, which may concern the file `name`.
    /// Returns the length of the answer, or -1 if there is none.
    fn arcade_ask(request: Request, name: *const u8, name_len: usize, body: *const u8, body_len: usize) -> isize;
    /// Copies the last answer.
    fn arcade_take_answer(buffer: *mut u8, len: usize);
}

/// In the order of the handlers in `web/host.js`.
#[repr(u32)]
enum Request {
    Start,
    Print,
    PrintError,
    Read,
    Write,
    Import,
    /// Closes the connection to a relay, and opens one to the address in `name`, unless that is empty.
    Connect,
    Send,
    Receive,
    WhyEnded,
    KeepToken,
    RecallToken,
}

fn ask(request: Request, name: &str, body: &[u8]) -> Option<Vec<u8>> {
    // SAFETY: both pointers come with the lengths of their slices, which the page only reads.
    let len = unsafe { arcade_ask(request, name.as_ptr(), name.len(), body.as_ptr(), body.len()) };
    let mut answer = vec![0; usize::try_from(len).ok()?];
    // SAFETY: the page writes at most `answer.len()` bytes, into a buffer that nothing else uses.
    unsafe { arcade_take_answer(answer.as_mut_ptr(), answer.len()) };
    Some(answer)
}

/// Tells the page which games and flags there are, and returns the command line that its address spells.
pub fn start() -> Vec<OsString> {
    std::panic::set_hook(Box::new(|panic| print_error(&panic.to_string())));
    let games: Vec<_> = GAMES.iter().map(|game| game.info).collect();
    let mut command = Options::command();
    command.build();
    let flags: Vec<_> = command.get_arguments().filter_map(|flag| flag.get_long()).collect();
    let answer = ask(Request::Start, &flags.join(" "), serde_json::json!(games).to_string().as_bytes());
    let words: Vec<String> = serde_json::from_slice(&answer.unwrap_or_default()).unwrap_or_default();
    words.into_iter().map(OsString::from).collect()
}

/// Whether the file that the page is importing is a save of the game at this place in [`GAMES`]. If not, shows why.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn arcade_check_import(game: usize) -> bool {
    let (game, name) = (GAMES[game], ask(Request::Import, "", &[]).unwrap_or_default());
    let session = Session::empty(game, Setup::at_most(&game.info, u32::MAX));
    let loaded = session.and_then(|mut session| session.load(Path::new(&*String::from_utf8_lossy(&name))));
    loaded.inspect_err(|error| print_error(&format!("Not imported: {error:#}"))).is_ok()
}

/// Shows a line on the page.
pub fn print(line: &str) -> io::Result<()> {
    ask(Request::Print, "", line.as_bytes());
    Ok(())
}

/// Shows a line on the page, as an error.
pub fn print_error(line: &str) {
    ask(Request::PrintError, "", line.as_bytes());
}

/// Shows a line on the page that is neither a result nor an error.
pub fn print_note(line: &str) {
    ask(Request::Print, "", line.as_bytes());
}

/// The page's one WebSocket, to the relay at this address.
struct WebSocket(String);

impl Link for WebSocket {
    fn open(&mut self) {
        ask(Request::Connect, &self.0, &[]);
    }

    fn send(&mut self, message: &[u8]) {
        ask(Request::Send, "", message);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        match ask(Request::Receive, "", &[]) {
            None => ask(Request::WhyEnded, "", &[]).map_or(Ok(None), |why| Err(String::from_utf8_lossy(&why).into())),
            message => Ok(message),
        }
    }
}

impl Drop for WebSocket {
    fn drop(&mut self) {
        ask(Request::Connect, "", &[]);
    }
}

/// A link to the relay at an address.
pub fn link(address: &str) -> Result<Box<dyn Link>> {
    ensure!(!address.is_empty(), "join needs a relay's address, which is HOST:PORT");
    Ok(Box::new(WebSocket(address.to_owned())))
}

/// Stores the token of a room's seat, for a reload of this tab.
pub fn keep_token(place: &str, token: Token) {
    ask(Request::KeepToken, place, token.to_string().as_bytes());
    print_note(&format!("you are player {}", token.seat()));
}

/// The token that this tab had before a reload.
pub fn recall_token(place: &str) -> Option<Token> {
    String::from_utf8(ask(Request::RecallToken, place, &[])?).ok()?.parse().ok()
}

/// Seconds since some fixed moment.
pub fn now() -> f64 {
    arcade_now()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let name = path.to_string_lossy();
    ask(Request::Read, &name, &[]).with_context(|| format!("{name}: this browser holds no such file"))
}

/// Replaces a world's state with that of a save in the browser's storage.
pub fn load(registry: &Registry, world: &mut World, path: &Path) -> Result<()> {
    registry.load_bytes(world, &read(path)?).with_context(|| path.display().to_string())
}

/// Whether a second reading would give the same bytes. In a browser it always does.
pub fn can_read_again(_path: &Path) -> bool {
    true
}

/// Reads a scene from the browser's storage.
pub fn open_scene(registry: &Registry, path: &Path) -> Result<Scene> {
    Ok(registry.parse_scene(&path.to_string_lossy(), read(path)?)?)
}

/// Reads a replay whose inputs are `I`s.
pub fn open_replay<I: Serialize + DeserializeOwned + Send + Sync + 'static>(path: &Path) -> Result<Replay> {
    Replay::from_bytes::<I>(&read(path)?).with_context(|| path.display().to_string())
}

/// Writes a replay.
pub fn save_replay(recorder: &Recorder, path: &Path) -> Result<()> {
    write(path, &recorder.to_bytes()?)
}

/// Writes a save to the browser's storage.
pub fn save(registry: &Registry, world: &World, path: &Path) -> Result<()> {
    write(path, &registry.save_bytes(world)?)
}

/// Writes a file to the browser's storage. The page reports a failure, which comes later.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    ask(Request::Write, &path.to_string_lossy(), bytes);
    Ok(())
}

/// Any name will do in the browser's storage.
pub fn check_destination(_path: &Path) -> Result<()> {
    Ok(())
}

/// Does nothing: a page has one thread, and the results are the same.
pub fn use_threads(_threads: usize) -> Result<()> {
    Ok(())
}

/// Does nothing: a page cannot sleep.
pub fn wait_a_moment() {}

/// Calls `open`, which takes over the canvas. There always is one.
pub fn open_window(open: impl FnOnce(fn())) -> bool {
    open(|| {});
    true
}

/// Stands in for a progress bar: a page cannot draw while the ticks run.
pub struct Progress;

impl Progress {
    /// A bar for some number of ticks.
    pub fn new(_total: u64) -> Self {
        Self
    }

    /// Does nothing.
    pub fn set(&self, _done: u64) {}
}
