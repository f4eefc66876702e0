//! Playing in a window, or on a browser's canvas.

mod painter;
mod status;

use crate::{Controls, Key, Keyboard, Run, platform};
use anyhow::Result;
use macroquad::miniquad::conf::{LinuxBackend, Platform};
use macroquad::prelude as gpu;
use painter::{Painter, Placement};
use std::cell::Cell;
use std::process::ExitCode;
use std::rc::Rc;

/// Plays a run in a window and hands its outcome to `conclude`, or gives it back if no window opens.
/// In a browser this returns at once, and the game goes on.
pub fn play(run: Run, conclude: fn(Result<()>) -> ExitCode) -> Result<ExitCode, Box<Run>> {
    let config = gpu::Conf {
        window_title: format!("{} - dacapo arcade", run.session.game.info.title),
        window_width: status::WINDOW.x as i32,
        window_height: status::WINDOW.y as i32,
        high_dpi: true,
        sample_count: 4,
        platform: Platform { linux_backend: LinuxBackend::X11WithWaylandFallback, ..Platform::default() },
        ..gpu::Conf::default()
    };
    let shared = Rc::new((Cell::new(Some(Box::new(run))), Cell::new(ExitCode::SUCCESS)));
    let inside = Rc::clone(&shared);
    let game = async move {
        let (waiting, status) = &*inside;
        if let Some(mut run) = waiting.take() {
            status.set(ExitCode::FAILURE);
            status.set(conclude(frames(&mut run).await.and_then(|()| run.finish())));
        }
    };
    let (waiting, status) = &*shared;
    if !platform::open_window(|opened| {
        macroquad::Window::from_config(config, async move {
            opened();
            game.await;
        });
    }) && let Some(run) = waiting.take()
    {
        return Err(run);
    }
    Ok(status.get())
}

async fn frames(run: &mut Run) -> Result<()> {
    gpu::prevent_quit();
    let (mut painter, mut controls) = (Painter::new(), Controls::new(run)?);
    let mut seconds = 0.0;
    loop {
        let down: Vec<_> = gpu::get_keys_down().into_iter().collect();
        let pressed: Vec<_> = gpu::get_keys_pressed().into_iter().collect();
        let escapes = pressed.contains(&Key::Escape) && cfg!(not(target_arch = "wasm32"));
        if escapes || gpu::is_quit_requested() || run.is_over() {
            return Ok(());
        }
        controls.frame(run, seconds, Keyboard::new(&down, &pressed))?;

        let place = Placement::fitting(status::WINDOW);
        painter.paint_picture(run.session.draw()?, place, status::BACKGROUND);
        painter.paint_shapes(&status::draw(&run.session.game.info, &controls.status(run), controls.notice()), place);
        gpu::next_frame().await;
        seconds = gpu::get_frame_time();
    }
}
