// The game's connection to a relay. The game polls it, so messages wait here until a frame takes them.

/**
 * The URL of the relay at `HOST:PORT`, or at a WebSocket URL. A browser checks certificates itself, so a pin is left out.
 * @param {string} address
 */
function urlOf(address) {
  const [place] = address.trim().split("#");
  return /^wss?:\/\//i.test(place) ? place : `${location.protocol === "https:" ? "wss" : "ws"}://${place}`;
}

/** One attempt to reach a relay, and the connection that comes of it. */
export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** What was sent before the socket had opened. @type {Uint8Array<ArrayBuffer>[]} */
  #unsent = [];
  /** @type {Uint8Array[]} */
  #arrived = [];
  /** Why it has ended, if it has. @type {string | undefined} */
  ended;

  /** @param {string} address */
  constructor(address) {
    const url = urlOf(address);
    try {
      this.#socket = new WebSocket(url);
    } catch (error) {
      this.ended = `${url}: ${error instanceof Error ? error.message : error}`;
      return;
    }
    // A browser does not tell a page why a connection failed.
    let cause = "no connection could be made";
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      cause = "the connection was closed";
      for (const message of this.#unsent.splice(0)) this.send(message);
    };
    this.#socket.onmessage = ({ data }) => this.#arrived.push(new Uint8Array(data instanceof ArrayBuffer ? data : []));
    this.#socket.onclose = () => (this.ended = `${url}: ${cause}`);
  }

  /** @param {Uint8Array<ArrayBuffer>} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
    else if (this.#socket?.readyState === WebSocket.CONNECTING) this.#unsent.push(message.slice());
  }

  receive() {
    return this.#arrived.shift();
  }

  close() {
    this.#socket?.close();
  }
}

/**
 * Stores the key to a seat for this tab alone, since another tab is another player. It outlasts a reload.
 * @param {string} place
 * @param {string} token
 */
export function keepToken(place, token) {
  try {
    sessionStorage.setItem(`token of ${place}`, token);
  } catch {
    // Without storage, a reload takes any free seat.
  }
}

/** @param {string} place */
export function recallToken(place) {
  try {
    return sessionStorage.getItem(`token of ${place}`) ?? "";
  } catch {
    return "";
  }
}
