//! Version 1 of the JSON routes. They run on the game's thread.

mod changes;
mod edges;
mod edit;
mod entities;
mod events;
mod find;
mod map;
mod past;
mod program;
mod undo;

use dacapo::__private::inspection::parse_entity;
use dacapo::data::{DataError, DataErrorKind};
use dacapo::{Entity, ErrorKind, History, Registry, Schedule, World};
use hyper::StatusCode;
use serde_json::Value;

use crate::http::{Answer, Refusal, Request};
use find::Watches;
use undo::Undo;

type Result<T = Value, E = Refusal> = std::result::Result<T, E>;

/// What the inspector remembers between requests.
#[derive(Default)]
pub(crate) struct Controls {
    pub title: String,
    pub paused: bool,
    /// How many edits have been made through the routes.
    pub edits: u64,
    pub undo: Undo,
    /// Why the last tick could not be recorded.
    pub history_error: Option<String>,
    pub watches: Watches,
    pub note: Option<Note>,
}

/// Why the game was paused. It stays until the game runs again.
pub(crate) struct Note {
    /// `None` until the world is next at hand.
    pub tick: Option<u64>,
    pub text: String,
}

/// All that a route may use.
pub(crate) struct Context<'a> {
    pub world: &'a mut World,
    pub schedule: &'a Schedule,
    pub registry: &'a Registry,
    pub history: &'a mut History,
    pub controls: &'a mut Controls,
}

/// Whose value a route is about.
#[derive(Clone, Copy)]
enum Owner<'a> {
    Component(Entity, &'a str),
    Resource(&'a str),
}

impl Context<'_> {
    /// `None` asks for one tick to be run, and the status after it to be the answer.
    pub fn route(&mut self, request: &Request) -> Result<Option<Answer>> {
        let path: Vec<_> = request.path.iter().map(String::as_str).collect();
        let bare = || request.allow(&[]);
        let json = match (request.method.as_str(), &path[..]) {
            ("GET", ["status"]) => bare().map(|()| self.status()),
            ("GET", ["types"]) => bare().map(|()| self.types()),
            ("GET", ["systems"]) => bare().and_then(|()| self.systems()),
            ("GET", ["memory"]) => bare().map(|()| self.memory()),
            ("GET", ["save"]) => return bare().and_then(|()| self.save()).map(Some),
            ("POST", [verb @ ("pause" | "play")]) => bare().map(|()| self.set_paused(*verb == "pause")),
            ("POST", ["step"]) => return bare().map(|()| self.set_paused(true)).map(|_| None),
            ("POST", ["seek"]) => self.seek(request),
            ("POST", ["undo"]) => bare().and_then(|()| self.undo()),
            ("GET", ["changes"]) => self.changes(request),
            ("GET", ["changes", "counts"]) => self.change_counts(request),
            ("GET", ["events"]) => self.events(request),
            ("GET", ["map"]) => self.map(request),
            ("GET", ["map", "fields"]) => bare().and_then(|()| self.map_fields()),
            ("DELETE", ["watches", id]) => bare().and_then(|()| self.unwatch(id)),
            ("GET", ["entities"]) => self.entities(request),
            ("GET", ["entities", id]) => bare().and_then(|()| self.entity(self.find(id)?)),
            ("GET", ["entities", id, "edges"]) => self.edges(request, self.find(id)?),
            ("DELETE", ["entities", id]) => bare().and_then(|()| self.despawn(self.find(id)?)),
            ("GET", ["resources"]) => bare().map(|()| self.resources()),
            (_, ["entities", id, "components", name, rest @ ..]) => {
                self.route_value(request, Owner::Component(self.find(id)?, name), rest)
            }
            (_, ["resources", name, rest @ ..]) => self.route_value(request, Owner::Resource(name), rest),
            _ => Err(no_route(request)),
        };
        json.map(|json| Some(json.into()))
    }

    fn route_value(&mut self, request: &Request, owner: Owner<'_>, rest: &[&str]) -> Result {
        match (request.method.as_str(), rest, owner) {
            ("GET", [], _) => self.value(request, owner),
            ("GET", ["plot"], _) => self.plot(request, owner),
            ("GET", ["writers"], _) => self.writers(request, owner),
            ("GET", ["find"], _) => self.find_tick(request, owner),
            ("POST", ["watch"], _) => self.watch(request, owner),
            ("PUT", [], _) => self.set(request, owner),
            ("POST", [], _) => self.add(request, owner),
            ("DELETE", [], _) => self.remove(request, owner),
            ("POST", [verb @ ("enable" | "disable")], Owner::Component(entity, name)) => {
                self.set_enabled(request, entity, name, *verb == "enable")
            }
            _ => Err(no_route(request)),
        }
    }

    /// An id, which need not be alive now; or else a name or a path of names.
    fn find(&self, text: &str) -> Result<Entity> {
        let found = parse_entity(text).or_else(|| self.world.named(text)).or_else(|| self.world.find_path(text));
        found.ok_or_else(|| Refusal::not_found(format!("{text:?} is neither an id such as 3v1 nor an entity's name")))
    }
}

fn no_route(request: &Request) -> Refusal {
    Refusal::not_found(format!("there is no route {} api/v1/{}", request.method, request.path.join("/")))
}

impl From<dacapo::Error> for Refusal {
    fn from(error: dacapo::Error) -> Self {
        use ErrorKind::{MissingComponent, MissingResource, NoSuchEntity, TickNotHeld};
        let absent = matches!(error.kind(), NoSuchEntity | MissingComponent | MissingResource | TickNotHeld);
        Self::new(if absent { StatusCode::NOT_FOUND } else { StatusCode::UNPROCESSABLE_ENTITY }, error.to_string())
    }
}

impl From<DataError> for Refusal {
    fn from(error: DataError) -> Self {
        let absent = matches!(error.kind(), DataErrorKind::NotFound | DataErrorKind::UnknownType);
        Self::new(if absent { StatusCode::NOT_FOUND } else { StatusCode::UNPROCESSABLE_ENTITY }, error.to_string())
    }
}
