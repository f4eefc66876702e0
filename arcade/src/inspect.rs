//! `--inspect`: the inspector, on the session's own history and pause.

use crate::{Run, Session, Tool, platform};
use anyhow::{Result, ensure};
use dacapo_inspect::{Inspector, Options};
use std::net::Ipv4Addr;

/// Starts the inspector on a port of 127.0.0.1, or any free one for 0, and prints its address.
pub fn attach(run: &mut Run, port: u16) -> Result<()> {
    ensure!(run.driver.is_local(), "a shared game cannot be inspected, since it cannot be paused, rewound or edited");
    let inspector =
        Options::new().with_title(run.session.game.info.name).with_address((Ipv4Addr::LOCALHOST, port)).start()?;
    platform::print_error(&format!("inspector: {}", inspector.url()));
    run.session.records_every_tick = true;
    run.session.keep_history()?;
    run.tools.push(Box::new(inspector));
    Ok(())
}

impl Tool for Inspector {
    fn poll(&mut self, session: &mut Session) -> Result<bool> {
        self.set_paused(session.paused);
        let go =
            self.serve_with_history(&mut session.world, &session.schedule, &session.registry, &mut session.history);
        session.paused = self.is_paused();
        Ok(go && session.paused)
    }
}
