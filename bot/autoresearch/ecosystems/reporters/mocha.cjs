// A reporter for mocha. It writes the JSON that Jest writes, to the file that the option `output` names.
// It also keeps the run going past a failure or a file that does not load, which would hide the other tests.
"use strict";
const fs = require("fs");
const path = require("path");

const files = new Map();
let failedToLoad = 0;

function entry(name) {
  if (!files.has(name)) files.set(name, { name, status: "passed", message: "", assertionResults: [] });
  return files.get(name);
}

function describe(error) {
  const message = String((error && error.message) || error);
  const stack = String((error && error.stack) || "");
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

function failFile(name, message) {
  const file = entry(name);
  file.status = "failed";
  file.message = file.message || `${message}\nTest suite failed to run`;
}

function* suitesIn(suite) {
  yield suite;
  for (const inner of suite.suites) yield* suitesIn(inner);
}

function loadApart(Mocha) {
  function wanted(mocha) {
    const options = mocha.options.reporterOption || mocha.options.reporterOptions || {};
    const kept = [].concat(mocha.options.file || [], options.only || []).map((file) => path.resolve(file));
    return mocha.files.filter((file) => !options.only || kept.includes(path.resolve(file)));
  }
  function recover(mocha, file, error) {
    failedToLoad += 1;
    failFile(path.resolve(file), describe(error));
    console.error(error);
    // A `describe` that threw is still open, and would take in the tests of the next file.
    if (mocha.options.ui !== "exports") mocha.ui(mocha.options.ui);
  }
  const { loadFiles, loadFilesAsync } = Mocha.prototype;
  Mocha.prototype.loadFiles = function (done) {
    const all = wanted(this);
    for (const file of all) {
      this.files = [file];
      try {
        loadFiles.call(this);
      } catch (error) {
        recover(this, file, error);
      }
    }
    this.files = all;
    if (done) done();
  };
  if (!loadFilesAsync) return;
  Mocha.prototype.loadFilesAsync = async function (...options) {
    const all = wanted(this);
    for (const file of all) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => recover(this, file, error));
    }
    this.files = all;
  };
}

const found = new Set();
for (const name of Object.keys(require.cache).filter((each) => /[\\/]mocha\.c?js$/.test(each))) {
  const exported = require.cache[name].exports;
  if (exported && exported.prototype && exported.prototype.loadFiles) found.add(exported);
}
found.forEach(loadApart);

function groupsOf(test) {
  const groups = [];
  for (let suite = test.parent; suite; suite = suite.parent) groups.unshift(String(suite.title || ""));
  return groups;
}

module.exports = function Reporter(runner, options) {
  const output = (options.reporterOption || options.reporterOptions).output;
  const results = new Map();
  const started = new Map();
  const failedHooks = new Map();
  let stray = "";
  let last = "(outside the tests)";
  let finished = false;

  function record(test, status, message) {
    if (!results.has(test)) {
      results.set(test, { title: String(test.title), ancestorTitles: groupsOf(test), failureMessages: [] });
      last = test.file || (test.parent && test.parent.file) || last;
      entry(last).assertionResults.push(results.get(test));
      started.set(test.parent, (started.get(test.parent) || new Set()).add(test.title));
    }
    const result = results.get(test);
    if (result.status !== "failed") result.status = status;
    if (message) result.failureMessages.push(message);
  }

  // mocha says nothing of the tests that a failure outside them kept from starting.
  function recordUnreached(suite) {
    let cause = "";
    for (let outer = suite; outer && !cause; outer = outer.parent) cause = failedHooks.get(outer);
    for (const test of cause || stray ? suite.tests : []) {
      const isChosen = new RegExp(runner._grep).test(test.fullTitle()) !== Boolean(runner._invert);
      if (!isChosen || (started.get(suite) || new Set()).has(test.title)) continue;
      if (test.pending) record(test, "pending");
      else record(test, "failed", `${cause || stray}\nThe test was never started.`);
    }
  }

  function write() {
    fs.writeFileSync(output, JSON.stringify({ wasInterrupted: !finished, testResults: [...files.values()] }));
  }

  for (const suite of suitesIn(runner.suite)) suite.bail(false);
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "pending"));
  runner.on("fail", (failed, error) => {
    if (failed.type === "test") return record(failed, "failed", describe(error));
    const message = `${failed.title}: ${describe(error)}`;
    if (failed.type === "hook") failedHooks.set(failed.parent, message);
    else stray = message;
    if (!/^"before/.test(failed.title)) failFile(failed.file || (failed.parent && failed.parent.file) || last, message);
  });
  runner.on("end", () => {
    for (const suite of suitesIn(runner.suite)) recordUnreached(suite);
    finished = true;
    write();
  });
  process.on("exit", write);
  this.done = (failures, exit) => exit(failures + failedToLoad);
};
