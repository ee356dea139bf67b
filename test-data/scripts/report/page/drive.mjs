// Drives Chromium over its debugging pipe, as a user would drive the page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";

const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"];
flags.push("--disable-background-networking", "--disable-component-update", "--window-size=1240,1080");
flags.push("--remote-debugging-pipe", `--user-data-dir=${process.cwd()}/profile`);
if (process.getuid() === 0) flags.push("--no-sandbox");
const browser = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
process.on("exit", () => browser.kill());

const waiting = new Map();
const events = [];
let received = "";
browser.stdio[4].setEncoding("utf8").on("data", (text) => {
  const messages = (received + text).split("\0");
  received = messages.pop();
  for (const message of messages.map((json) => JSON.parse(json))) {
    events.push(message);
    waiting.get(message.id ?? message.method)?.(message.result);
  }
});
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
let lastId = 0;
let sessionId;
function send(method, params = {}) {
  browser.stdio[3].write(JSON.stringify({ id: ++lastId, method, params, sessionId }) + "\0");
  return next(lastId);
}
const value = async (expression) => (await send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
const texts = (selector) => value(`[...document.querySelectorAll(${JSON.stringify(selector)})].map((it) => it.textContent)`);

async function click(selector) {
  const { x, y } = await value(`{
    const element = document.querySelector(${JSON.stringify(selector)});
    element.scrollIntoView({ block: "center" });
    const box = element.getBoundingClientRect();
    ({ x: box.x + 4, y: box.y + 4 })
  }`);
  for (const type of ["mousePressed", "mouseReleased"]) {
    await send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
  }
}

async function search(text) {
  await value(`document.getElementById("search").select()`);
  await send("Input.insertText", { text });
}

const { targetId } = await send("Target.createTarget", { url: "about:blank" });
({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
for (const domain of ["Page", "Runtime", "Network"]) await send(`${domain}.enable`);
const start = Date.now();
const loaded = next("Page.loadEventFired");
await send("Page.navigate", { url: `file://${process.argv[2]}` });
await loaded;
const loadTime = Date.now() - start;

assert.match((await texts("#summary"))[0], /^50,0\d\d symbols, /);
assert.ok((await value(`document.querySelectorAll("*").length`)) < 5000, "too many elements");

const group = "./part7.c";
await click(`#treemap > .group[title^="${group}"]`);
assert.match((await texts("#summary"))[0], /^2,500 symbols in ..part7.c,/);
assert.deepEqual(new Set(await texts("#symbols td:nth-child(5)")), new Set([group]));
await click("#zoom-out");

const sortStart = Date.now();
await click('#symbols th[data-key="name"]');
await click('#symbols th[data-key="name"]');
const sortTime = (Date.now() - sortStart) / 2;
assert.equal((await texts("#symbols code"))[0], "table9999");
await click("#sections th");
const sizes = (await texts("#sections td:first-child")).map((text) => Number(text.replaceAll(",", "")));
assert.deepEqual(sizes, [...sizes].sort((a, b) => b - a));

await search("table49999");
assert.deepEqual(await texts("#symbols code"), ["table49999"]);
await search("bold");
assert.deepEqual(await texts("#symbols code"), ["</script><b>bold</b>&amp;"]);
assert.deepEqual(await texts("#treemap > .group > b"), ["./<img src=x onerror=alert(1)>.c"]);
await click("#symbols tbody tr");
assert.match((await texts("#why"))[0], /^Kept by _start → main → <\/script>.*entry point/);

const seen = (method) => events.filter((event) => event.method === method);
assert.deepEqual(seen("Runtime.exceptionThrown"), []);
assert.deepEqual(seen("Page.javascriptDialogOpening"), []);
assert.equal(seen("Network.requestWillBeSent").length, 1);
console.log(`loads in ${loadTime} ms, sorts in ${sortTime} ms`);
process.exit(0);
