// Node loads this before the tests. It writes what their VMs log to the trace file.
// It wraps the native modules, which every runner and every version of their packages goes through.
"use strict";

const fs = require("node:fs");

/** @typedef {{ logs(): string[] } | { meta(): { logs(): string[] } }} Outcome */
/** @typedef {{ setLogBytesLimit(limit: bigint): void }} LiteSvm */
/** @typedef {Record<string, (this: never, ...rest: unknown[]) => unknown>} Methods */

const ENOUGH_LOG_BYTES = 1n << 32n;

/** @param {string[]} lines */
function write(lines) {
  fs.appendFileSync(process.env.MUTANCHOR_TRACE_FILE ?? "", lines.join("\n") + "\n");
}

/**
 * @template Self
 * @param {{ prototype: Methods } | undefined} type
 * @param {RegExp} names
 * @param {(call: () => unknown, self: Self) => unknown} around
 */
function wrap(type, names, around) {
  const methods = type?.prototype ?? {};
  for (const name of Object.getOwnPropertyNames(methods).filter((name) => names.test(name))) {
    const method = methods[name];
    methods[name] = function (...rest) {
      return around(() => method.apply(this, rest), this);
    };
  }
}

/**
 * @param {() => unknown} call
 * @param {LiteSvm} svm
 */
function withLiteSvm(call, svm) {
  if (process.env.MUTANCHOR_TRACING) {
    svm.setLogBytesLimit(ENOUGH_LOG_BYTES);
  }
  const outcome = /** @type {Outcome} */ (call());
  write(("logs" in outcome ? outcome : outcome.meta()).logs());
  return outcome;
}

/**
 * Bankrun gives no logs with an error, but prints them all. The marks show that none was lost.
 * @param {() => unknown} call
 */
async function withBankrun(call) {
  write(["mutanchor: sent"]);
  try {
    return await call();
  } finally {
    try {
      fs.writeSync(2, "mutanchor: settled\n");
    } catch {
      // A full pipe loses the mark, and then the trace is not trusted.
    }
  }
}

/** @param {() => unknown} call */
function withoutWaiting(call) {
  write(["mutanchor: sent"]);
  return call();
}

const dlopen = process.dlopen;
process.dlopen = function (module, ...rest) {
  dlopen.call(this, module, ...rest);
  const types = /** @type {{ exports?: Record<string, { prototype: Methods }> }} */ (module).exports;
  wrap(types?.LiteSvm, /^(send|simulate)\w*Transaction$/, withLiteSvm);
  wrap(types?.BanksClient, /^(process|tryProcess|simulate)\w*Transaction$/, withBankrun);
  wrap(types?.BanksClient, /^send\w*Transaction$/, withoutWaiting);
};
