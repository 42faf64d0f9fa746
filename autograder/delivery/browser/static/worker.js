// Starts Pyodide from the files in the page, and passes calls on to one module of `inside/`.

// Recursion through C code, such as `map`, would overflow the browser's own stack, and that
// ends Python. With this smaller stack, Python raises RecursionError first.
const C_STACK_BYTES = 128 * 1024;
const realFetch = fetch;
let started, answer;

// A list that grows for ever gets a MemoryError, before a small laptop closes the whole tab.
const MOST_PAGES = 12 * 1024; // Of 64 kB each.
const grow = WebAssembly.Memory.prototype.grow;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength / 65536 + pages > MOST_PAGES) throw new RangeError("Too much memory");
  return grow.call(this, pages);
};

async function start({ files, module }) {
  // Pyodide asks for its files by address.
  globalThis.fetch = async (address) => {
    const packed = await realFetch(`data:;base64,${files[String(address).split("/").pop()]}`);
    const content = packed.body.pipeThrough(new DecompressionStream("gzip"));
    return new Response(content, { headers: { "Content-Type": "application/wasm" } });
  };
  const script = async (name) =>
    import(`data:text/javascript,${encodeURIComponent(await (await fetch(name)).text())}`);
  const [loader, core] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(script));
  const pyodide = await loader.loadPyodide({
    indexURL: "file:///page/",
    createPyodideModule: core.default,
    env: { PYTHONPATH: "/checker", PYTHONHASHSEED: "0" },
    stdout() {},
    stderr() {},
  });
  const checker = await (await fetch("checker.zip")).arrayBuffer();
  pyodide.unpackArchive(checker, "zip", { extractDir: "/checker" });
  pyodide.runPython(`
    import sys
    sys.path_importer_cache.clear()
    sys.dont_write_bytecode = False  # The runner imports the grader's modules twice.
    sys.executable = "python"  # By this name, a test's subprocess is known to mean Python.
  `);
  const inside = pyodide.pyimport(`autograder.delivery.browser.inside.${module}`);
  return inside.Session(page(pyodide), "/checker");
}

/** What Python can ask of the page: `Page` in `execution/in_page/page.py` describes it. */
function page(pyodide) {
  let due = Infinity, signal = 0;
  // Python reads index 0 as it runs, and takes any number there for a signal.
  pyodide.setInterruptBuffer({
    get 0() {
      if (due === Infinity || performance.now() < due) return 0;
      due = Infinity;
      return signal;
    },
    set 0(_) {/* Python clears the signal here, which the getter has done. */},
  });
  return {
    tell: (text) => postMessage(JSON.parse(text)),
    next_line: () => new Promise((resolve) => answer = resolve),
    ring_in(seconds, number) {
      [due, signal] = [performance.now() + 1000 * seconds, number];
    },
    guard_stack() {
      const c = pyodide._module, end = c._emscripten_stack_get_current() - C_STACK_BYTES;
      c._PyUnstable_ThreadState_SetStackProtection(c._PyThreadState_Get(), end, C_STACK_BYTES);
    },
  };
}

onmessage = async ({ data }) => {
  try {
    if ("files" in data) return await (started = start(data));
    if ("line" in data) return answer(data.line);
    const session = await started, action = session[data.action];
    postMessage({ isRunning: true });
    // Where the browser can, `input()` pauses Python until the student has answered.
    const canPause = session.may_pause && "promising" in WebAssembly;
    const values = JSON.stringify(data.values);
    const result = canPause ? await action.callPromising(values) : action(values);
    postMessage({ result: JSON.parse(result) });
  } catch (error) {
    postMessage({ failure: String(error?.message ?? error) });
  }
};
