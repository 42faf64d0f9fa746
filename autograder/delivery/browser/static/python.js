// Python in a worker. Ending the worker is the one way to stop it that always works.

const arrived = new Promise((resolve) =>
  document.readyState === "loading" ? addEventListener("DOMContentLoaded", resolve) : resolve()
);

/** Why a call gave no answer. `reason` is stopped, time or crash. */
export class Ended extends Error {
  constructor(reason, message = "") {
    super(message);
    this.reason = reason;
  }
}

export class Python {
  #module;
  #worker = null;
  #call = null;

  /** `module` is one of the files in `inside/`. */
  constructor(module) {
    this.#module = module;
  }

  get isBusy() {
    return this.#call !== null;
  }

  start() {
    if (this.#worker) return;
    // From `file://`, Chromium starts a module worker only from a `data:` address.
    const worker = new Worker(import.meta.resolve("page/worker.js"), { type: "module" });
    const isCurrent = () => worker === this.#worker;
    worker.onmessage = ({ data }) => isCurrent() && this.#receive(data);
    worker.onerror = ({ message }) => isCurrent() && this.end("crash", message);
    this.#worker = worker;
    arrived.then(() => {
      const parts = [...document.querySelectorAll("script[data-name]")];
      const files = Object.fromEntries(parts.map((each) => [each.dataset.name, each.textContent]));
      worker.postMessage({ files, module: this.#module });
    });
  }

  /** `hear` gets each message that Python sends on the way. */
  call(action, values, hear) {
    this.start();
    return new Promise((resolve, reject) => {
      this.#call = { resolve, reject, hear };
      this.send({ action, values });
      dispatchEvent(new Event("busy"));
    });
  }

  send(message) {
    const worker = this.#worker;
    arrived.then(() => worker.postMessage(message));
  }

  end(reason, message) {
    this.#worker?.terminate();
    this.#worker = null;
    this.#finish()?.reject(new Ended(reason, message));
  }

  #receive(data) {
    if ("result" in data) this.#finish().resolve(data.result);
    else if ("failure" in data) this.end("crash", data.failure);
    else this.#call?.hear(data);
  }

  #finish() {
    const call = this.#call;
    this.#call = null;
    dispatchEvent(new Event("busy"));
    return call;
  }
}
