//! What the keys that every game shares do to a run. It needs no window, so tests can press them.

use crate::{Key, Keyboard, Run, Session, TICK, platform};
use anyhow::Result;
use dacapo::FixedStep;
use std::path::Path;

/// Seconds for which a notice stays up.
const NOTICE_TIME: f32 = 3.0;

/// Turns frames, each with its length and its keys, into ticks, pauses and rewinds.
pub struct Controls {
    clock: FixedStep<Keyboard>,
    /// The tick that a held `Backspace` has reached. The world follows it from record to record.
    rewinding: Option<u64>,
    /// A message, and the seconds that it has left.
    notice: Option<(String, f32)>,
}

impl Controls {
    /// Takes charge of a run: it starts to keep history, and waits for a key if the game is turn-based.
    pub fn new(run: &mut Run) -> Result<Self> {
        if run.driver.is_local() {
            run.session.keep_history()?;
            run.session.paused |= run.session.game.info.turn_based && !run.options.bot && run.options.replay.is_none();
        }
        // A slow game slows down, rather than spend ever longer frames on catching up.
        Ok(Self { clock: FixedStep::new(TICK).with_max_ticks(4), rewinding: None, notice: None })
    }

    /// Does what one frame of `seconds` asks for.
    pub fn frame(&mut self, run: &mut Run, seconds: f32, keyboard: Keyboard) -> Result<()> {
        self.notice = self.notice.take().map(|(text, left)| (text, left - seconds)).filter(|notice| notice.1 > 0.0);
        run.poll_tools(Some(&keyboard))?;
        if keyboard.pressed(Key::F5) {
            self.use_save(run, "Saved", |session, path| session.save(path));
        }
        if run.driver.is_local() {
            match keyboard.pressed(Key::F9) {
                true if run.options.replay.is_some() => self.notify("A replay cannot load a save".to_owned()),
                true => self.use_save(run, "Loaded", Session::load),
                false => {}
            }
            run.session.paused ^= keyboard.pressed(Key::P);
            if keyboard.held(&[Key::Backspace]) {
                return self.rewind(run, seconds);
            }
            self.rewinding = None;
            let takes_turn = run.session.paused && run.session.game.info.turn_based && keyboard.pressed(Key::Space);
            if takes_turn || keyboard.pressed(Key::Period) {
                return Self::step_by_hand(run, &keyboard);
            }
        } else if [Key::P, Key::Period, Key::Backspace, Key::F9].into_iter().any(|key| keyboard.pressed(key)) {
            self.notify("A shared game cannot be paused, rewound or loaded".to_owned());
        }
        if run.driver.keeps_time() {
            run.step(Some(&keyboard))?;
        } else if !run.session.paused {
            self.clock.advance(seconds, keyboard, |keyboard, _| run.step(Some(&keyboard)))?;
        }
        Ok(())
    }

    /// Saves to or loads from the game's own file. A failure is reported, and the game goes on.
    fn use_save(&mut self, run: &mut Run, done: &str, action: fn(&mut Session, &Path) -> Result<()>) {
        let file = format!("{}.sav", run.session.game.info.name);
        self.rewinding = None;
        match action(&mut run.session, Path::new(&file)) {
            Ok(()) => self.notify(format!("{done} {file} at tick {}", run.session.world.tick())),
            Err(error) => {
                platform::print_error(&format!("error: {error:#}"));
                self.notify(format!("{error:#}"));
            }
        }
    }

    fn step_by_hand(run: &mut Run, keyboard: &Keyboard) -> Result<()> {
        run.session.paused = true;
        run.step(Some(keyboard))?;
        (run.session.game.report)(&run.session.world).iter().try_for_each(|line| run.say(line))
    }

    /// A tap takes back one tick, and holding on goes back as fast as the game goes forward.
    fn rewind(&mut self, run: &mut Run, seconds: f32) -> Result<()> {
        let target = match self.rewinding {
            None => run.session.world.tick().saturating_sub(1),
            Some(reached) => {
                let due = self.clock.advance(seconds, Keyboard::default(), |_, _| anyhow::Ok(()))?;
                reached.saturating_sub(due.into())
            }
        };
        self.rewinding = Some(target);
        run.session.rewind_to(target)
    }

    fn notify(&mut self, text: String) {
        self.notice = Some((text, NOTICE_TIME));
    }

    /// What the player was last told, for a few seconds.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().map(|(text, _)| text.as_str())
    }

    /// What the run is doing, in a few words.
    pub fn status(&self, run: &Run) -> String {
        let doing = match (self.rewinding, run.session.paused) {
            (Some(_), _) => "rewinding, ",
            (None, true) => "paused, ",
            (None, false) => "",
        };
        format!("{}{doing}tick {}", run.driver.status(), run.session.world.tick())
    }
}
