// The event loop. An operation runs as soon as it is called, and its callback runs after the calling code returns.

/** @type {(() => void)[]} */
let tasks = [];

/** @type {{ reason: unknown } | undefined} */
let aborted;

/**
 * Fails the script, even if it catches what is thrown here.
 * @param {unknown} reason
 */
function abort(reason) {
  aborted ??= { reason };
  throw reason;
}

/**
 * Runs `main`, and then callbacks and promises until none is left. Throws if any of them does.
 * @param {() => void} main
 */
function runToEnd(main) {
  for (let due = [main]; due.length > 0; due = tasks) {
    tasks = [];
    for (const task of due) {
      task();
      native.settlePromises();
      if (aborted) throw aborted.reason;
    }
  }
  native.throwUnhandledRejection();
}
