// Run the self-check, and get past code that hangs or crashes where Python cannot stop it.
import { byId } from "page/elements.js";
import { Python } from "page/python.js";
import { work } from "page/storage.js";

const MOST_RESTARTS = 20;
export const checker = new Python("checks");
let known = { code: "", endings: {} };

/**
 * Python numbers each call of the student's code, and says how long it may take. If the worker
 * does not survive one, a new worker starts again from the top, and knows how that call ends.
 */
export async function ask(action, values = {}) {
  const files = Object.fromEntries(work()), code = JSON.stringify([action, values, files]);
  if (known.code !== code) known = { code, endings: {} };
  const { endings } = known;
  while (true) {
    let running, timer;
    try {
      return await checker.call(action, { ...values, files, endings }, ({ call, seconds }) => {
        clearTimeout(timer);
        running = call;
        if (call) timer = setTimeout(() => checker.end("time"), 1000 * seconds);
      });
    } catch (error) {
      const isLost = error.reason === "stopped" || Object.keys(endings).length >= MOST_RESTARTS;
      if (isLost || !running) throw error;
      endings[running] = error.reason;
      byId("state").textContent = "Your code got stuck. Checking the rest …";
    } finally {
      clearTimeout(timer);
    }
  }
}
