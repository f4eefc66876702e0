//! The terminal: keys, and the clock.
#![forbid(unsafe_code)]

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use dacapo::{Error, FixedStep, Result};
use physics::{DELTA, Engine, Throw, Toy};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::Text;

const SAVE: &str = "physics.sav";
const KEYS: &str = "arrows aim  space drop  r rewind  p pause  s save  l load  q quit";

fn main() -> Result {
    if !std::io::stdout().is_terminal() {
        return Err(Error::other("the physics toy needs a terminal"));
    }
    ratatui::run(play)
}

fn play(terminal: &mut DefaultTerminal) -> Result {
    let mut toy = Toy::new()?;
    let (mut step, mut last_frame) = (FixedStep::new(DELTA), Instant::now());
    let (mut aim, mut throw, mut paused, mut notice) = (0.0_f32, None, false, KEYS.to_owned());
    loop {
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        if !paused {
            step.advance(elapsed.as_secs_f32(), (), |(), _| toy.tick(throw.take()))?;
        }
        toy.load_textures()?;
        let (checksum, colliders) = (toy.checksum()?, toy.world.resource::<Engine>().colliders.len());
        let (tick, entities) = (toy.world.tick(), toy.world.len());
        let status = format!("tick {tick}  {entities} entities  {colliders} colliders  checksum {checksum:016x}");
        terminal.draw(|frame| {
            let [picture, footer] =
                frame.area().layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]));
            physics::draw(&toy.world, aim, picture, frame.buffer_mut());
            frame.render_widget(Text::from_iter([status.as_str(), &notice]), footer);
        })?;

        if !event::poll(Duration::from_millis(30))? {
            continue;
        }
        let Some(key) = event::read()?.as_key_press_event() else { continue };
        let report =
            |outcome: Result, done| outcome.map_or_else(|error| error.to_string(), |()| format!("{done} {SAVE}"));
        notice = KEYS.to_owned();
        match key.code {
            KeyCode::Esc | KeyCode::Char('q') => return Ok(()),
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
            KeyCode::Left => aim = (aim - 0.5).max(-7.0),
            KeyCode::Right => aim = (aim + 0.5).min(7.0),
            KeyCode::Char(' ') => throw = Some(Throw(aim)),
            KeyCode::Char('r') => toy.rewind(60)?,
            KeyCode::Char('p') => paused = !paused,
            KeyCode::Char('s') => notice = report(toy.save(Path::new(SAVE)), "saved"),
            KeyCode::Char('l') => notice = report(toy.load(Path::new(SAVE)), "loaded"),
            _ => {}
        }
    }
}
