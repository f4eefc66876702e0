// The games' files. The wasm side reads and writes at once, so all of them are held in memory, and
// copied to IndexedDB in the background: a swarm's save is too large for localStorage.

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

  /** Reads what earlier visits stored. */
  async open() {
    const opening = indexedDB.open("dacapo-arcade", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "name" });
    this.#database = await settled(opening);
    const stored = await settled(this.#database.transaction(STORE).objectStore(STORE).getAll());
    for (const { name, bytes } of stored) this.contents.set(name, bytes);
  }

  /**
   * Makes a file readable at once, and resolves when it will outlast the page.
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @returns {Promise<unknown>}
   */
  write(name, bytes) {
    this.contents.set(name, bytes);
    return new Promise((resolve, reject) => {
      if (!this.#database) throw new Error("this browser offers no storage");
      const transaction = this.#database.transaction(STORE, "readwrite");
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      transaction.objectStore(STORE).put({ name, bytes });
    });
  }
}
