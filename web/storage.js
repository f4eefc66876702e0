// The games' files. The wasm side reads and writes at once, so all of them are held in memory, and
// copied to IndexedDB in the background: a swarm's save is too large for localStorage. Each
// write is also sent to the other tabs, which hold copies of their own.

const STORE = "files";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Files {
  /** @type {Map<string, Uint8Array<ArrayBuffer>>} */
  contents = new Map();
  /** @type {IDBDatabase | undefined} */
  #database;
  #tabs = new BroadcastChannel("dacapo-arcade");
  #onchange;

  /** @param {() => void} onchange Called when files arrive from the database or from another tab. */
  constructor(onchange) {
    this.#onchange = onchange;
    this.#tabs.onmessage = ({ data: { name, bytes } }) => {
      this.contents.set(name, bytes);
      onchange();
    };
  }

  /** Reads what earlier visits stored. */
  async open() {
    const opening = indexedDB.open("dacapo-arcade", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "name" });
    this.#database = await settled(opening);
    await this.read();
  }

  /** Catches up with the database. A file that is written meanwhile is newer, and stays. */
  async read() {
    if (!this.#database) return;
    const before = new Map(this.contents);
    const stored = await settled(this.#database.transaction(STORE).objectStore(STORE).getAll());
    for (const { name, bytes } of stored) {
      if (this.contents.get(name) === before.get(name)) this.contents.set(name, bytes);
    }
    this.#onchange();
  }

  /**
   * Makes a file readable at once, and resolves when it will outlast the page.
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @returns {Promise<unknown>}
   */
  write(name, bytes) {
    this.contents.set(name, bytes);
    this.#tabs.postMessage({ name, bytes });
    return new Promise((resolve, reject) => {
      if (!this.#database) throw new Error("this browser offers no storage");
      const transaction = this.#database.transaction(STORE, "readwrite");
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      transaction.objectStore(STORE).put({ name, bytes });
    });
  }
}
