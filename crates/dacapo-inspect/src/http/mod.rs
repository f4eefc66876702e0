//! The server's thread. It does all the waiting on sockets, and hands the game only whole, checked requests.

mod assets;
mod guard;
mod message;

use std::convert::Infallible;
use std::io;
use std::net::{self, IpAddr};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

pub(crate) use guard::Guard;
pub(crate) use message::{Answer, Refusal, Request};

const BODY_BYTES: usize = 1 << 20;
const HEAD_BYTES: usize = 64 << 10;
const CONNECTIONS: usize = 64;
/// How long a client may take over a request's head, and again over its body.
const READ_TIME: Duration = Duration::from_secs(30);
/// How long a request waits for the game to come between two ticks.
const GAME_TIME: Duration = Duration::from_secs(30);
/// How long a client that has been refused may go on sending.
const LINGER: Duration = Duration::from_secs(2);

/// A request, and the way back to whoever made it.
pub(crate) struct Call {
    pub request: Request,
    pub reply: oneshot::Sender<Answer>,
}

/// Dropping it closes the port and every connection.
pub(crate) struct Server {
    pub calls: Receiver<Call>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Door {
    guard: Guard,
    calls: SyncSender<Call>,
}

impl Server {
    pub fn start(listener: net::TcpListener, guard: Guard) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (sender, calls) = sync_channel(4 * CONNECTIONS);
        runtime.spawn(accept(listener, Arc::new(Door { guard, calls: sender })));
        let (stop, stopped) = oneshot::channel();
        let thread =
            thread::Builder::new().name("dacapo-inspect".into()).spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self { calls, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, door: Arc<Door>) {
    let places = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let accepted = listener.accept().await.and_then(|(stream, _)| Ok((stream.local_addr()?.ip(), stream)));
        let Ok((local, mut stream)) = accepted else {
            // Most likely the process is out of file descriptors, and trying again at once would spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let door = door.clone();
        tokio::spawn(async move {
            let service = service_fn(|request| async {
                Ok::<_, Infallible>(door.answer(request, local).await.unwrap_or_else(Answer::from).into_response())
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(READ_TIME).max_buf_size(HEAD_BYTES);
            // A connection that breaks concerns only its client.
            _ = http.serve_connection(TokioIo::new(&mut stream), service).await;
            _ = timeout(LINGER, drain(&stream)).await;
            drop(place);
        });
    }
}

/// Closing on unread bytes resets the connection, and a client that is still sending would never see its refusal.
async fn drain(stream: &TcpStream) {
    let mut ignored = vec![0; HEAD_BYTES];
    while stream.readable().await.is_ok() {
        match stream.try_read(&mut ignored) {
            Ok(1..) => tokio::task::yield_now().await,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}

impl Door {
    async fn answer(&self, request: hyper::Request<Incoming>, local: IpAddr) -> Result<Answer, Refusal> {
        let (head, body) = request.into_parts();
        let Some(path) = self.guard.admit(&head, local)? else {
            return Ok(Answer::redirect(format!("{}/", head.uri.path())));
        };
        let Some(route) = path.strip_prefix("api/v1/") else {
            let asset = assets::find(path).filter(|_| head.method == Method::GET);
            return asset.ok_or_else(|| Refusal::not_found("there is no such page; the routes are under api/v1/"));
        };
        let request = Request::new(head.method.clone(), route, head.uri.query(), read(body).await?)?;
        let (reply, answer) = oneshot::channel();
        let away = |why: &str| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why);
        self.calls.try_send(Call { request, reply }).map_err(|error| match error {
            TrySendError::Full(_) => away("too many requests are waiting for the program to end its tick"),
            TrySendError::Disconnected(_) => away("the inspector has stopped"),
        })?;
        match timeout(GAME_TIME, answer).await {
            Ok(answer) => answer.map_err(|_| away("the inspector has stopped")),
            Err(_) => Err(away("the program has not answered for 30 seconds; is it calling `Inspector::serve`?")),
        }
    }
}

async fn read(body: Incoming) -> Result<Vec<u8>, Refusal> {
    let too_large =
        || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over the limit of {BODY_BYTES} bytes"));
    if body.size_hint().lower() > BODY_BYTES as u64 {
        return Err(too_large());
    }
    match timeout(READ_TIME, Limited::new(body, BODY_BYTES).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes().into()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Refusal::bad_request(format!("the body could not be read: {error}"))),
        Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took over 30 seconds to arrive")),
    }
}
