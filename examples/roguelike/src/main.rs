//! The terminal: the menu, and keys.
#![forbid(unsafe_code)]

use std::io::IsTerminal;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use dacapo::{Error, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use roguelike::{Action, Game, draw_game, draw_menu};

const SAVE: &str = "roguelike.sav";

fn main() -> Result {
    let usage = || Error::other("usage: roguelike [SEED], in a terminal, where SEED is a whole number");
    let seed = std::env::args_os()
        .nth(1)
        .map(|seed| seed.to_str().and_then(|seed| seed.parse().ok()).ok_or_else(usage))
        .transpose()?;
    if !std::io::stdout().is_terminal() {
        return Err(usage());
    }
    ratatui::run(|terminal| menu(terminal, seed))
}

/// Waits for a key. Anything else, such as a resize, gives `KeyCode::Null`, so that the caller draws again.
fn key() -> Result<KeyCode> {
    Ok(match event::read()?.as_key_press_event() {
        Some(key) if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL => KeyCode::Esc,
        Some(key) => key.code,
        None => KeyCode::Null,
    })
}

fn menu(terminal: &mut DefaultTerminal, seed: Option<u64>) -> Result {
    let (mut game, mut chosen, mut notice) = (None, 0, String::new());
    loop {
        let choices = &["Continue", "New game", "Load", "Quit"][usize::from(game.is_none())..];
        terminal.draw(|frame| draw_menu(frame, choices, chosen, &notice))?;
        match key()? {
            KeyCode::Up | KeyCode::Char('k') => chosen = (chosen + choices.len() - 1) % choices.len(),
            KeyCode::Down | KeyCode::Char('j') => chosen = (chosen + 1) % choices.len(),
            KeyCode::Esc | KeyCode::Char('q') => return Ok(()),
            KeyCode::Enter => {
                let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
                match choices[chosen] {
                    "New game" => game = Some(Game::new(seed.unwrap_or_else(now))?),
                    "Load" => match Game::load(Path::new(SAVE)) {
                        Ok(loaded) => game = Some(loaded),
                        Err(error) => {
                            notice = error.to_string();
                            continue;
                        }
                    },
                    "Quit" => return Ok(()),
                    _ => {}
                }
                if let Some(game) = &mut game {
                    play(terminal, game)?;
                }
                (chosen, notice) = (0, String::new());
            }
            _ => {}
        }
    }
}

fn play(terminal: &mut DefaultTerminal, game: &mut Game) -> Result {
    const RAISE: &str = "Raise which item to the top? (1-9)";
    let mut notice = String::new();
    loop {
        terminal.try_draw(|frame| draw_game(frame, &game.world, &notice).map_err(std::io::Error::other))?;
        let key = key()?;
        let raising = std::mem::take(&mut notice) == RAISE;
        match key {
            KeyCode::Esc | KeyCode::Char('q') => return Ok(()),
            KeyCode::Char('r') => notice = RAISE.into(),
            KeyCode::Char('z') => notice = if game.undo()? { "" } else { "There is nothing to undo." }.into(),
            KeyCode::Char('s') => {
                notice =
                    game.save(Path::new(SAVE)).map_or_else(|error| error.to_string(), |()| format!("Saved {SAVE}."));
            }
            key if let Some(action) = action(key, raising) => game.play(action)?,
            _ => {}
        }
    }
}

fn action(key: KeyCode, raising: bool) -> Option<Action> {
    Some(match key {
        KeyCode::Left | KeyCode::Char('h') => Action::Step(-1, 0),
        KeyCode::Right | KeyCode::Char('l') => Action::Step(1, 0),
        KeyCode::Up | KeyCode::Char('k') => Action::Step(0, -1),
        KeyCode::Down | KeyCode::Char('j') => Action::Step(0, 1),
        KeyCode::Char('y') => Action::Step(-1, -1),
        KeyCode::Char('u') => Action::Step(1, -1),
        KeyCode::Char('b') => Action::Step(-1, 1),
        KeyCode::Char('n') => Action::Step(1, 1),
        KeyCode::Char('.') => Action::Wait,
        KeyCode::Char('g') => Action::Take,
        KeyCode::Char('<' | '>') => Action::Stairs,
        KeyCode::Char(digit @ '1'..='9') => {
            let slot = digit as usize - '1' as usize;
            if raising { Action::Raise(slot) } else { Action::Use(slot) }
        }
        _ => return None,
    })
}
