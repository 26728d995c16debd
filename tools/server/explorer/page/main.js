// Builds the frame of the page, and keeps it in step with the server.

import { ServerError, Superseded, ask, connection, probe } from "./common/api.js";
import { button, fill, h } from "./common/dom.js";
import { guardDrafts } from "./common/drafts.js";
import { faultNotice, notice } from "./common/notice.js";
import { places } from "./common/place.js";
import { changes } from "./common/scope.js";
import { openCreateForm } from "./containers/create.js";
import { Tree } from "./containers/tree.js";
import { loadLanguage } from "./queries/language.js";
import { listenForShortcuts, showShortcuts } from "./shortcuts.js";
import { signIn } from "./sign_in.js";
import { themeSwitch } from "./theme.js";
import { Workspace } from "./workspace.js";

/** The pause between two rounds of news, in milliseconds. It grows so that they take a tenth of the time at most. */
const leastPause = 1000;
const pausePerWork = 9;
const longestPause = 60_000;
const patience = 4000;

/** @type {Account | undefined} */
let account;
let isLost = false;
let needsKey = true;
let wake = () => {};
let isAwake = false;

const banner = h("div", { id: "banner" });
const create = button("New container", () => account && openCreateForm(account), { disabled: true });
const tree = new Tree();
const workspace = new Workspace();

async function readAccount() {
  account = await ask("account", {});
  create.disabled = false;
  tree.draw(account);
  return account;
}

async function showPlace() {
  if (!account || needsKey) return;
  tree.draw(account);
  await workspace.show(account, readAccount);
}

async function fetchNews() {
  if (needsKey) await signIn();
  const mustShow = needsKey || isLost;
  const [latest] = await Promise.all([readAccount(), needsKey && loadLanguage()]);
  needsKey = false;
  isLost = false;
  fill(banner);
  await (mustShow || !workspace.fits(latest) ? showPlace() : workspace.tick());
}

/** @param {unknown} error */
function report(error) {
  if (error instanceof Superseded) return;
  if (!(error instanceof ServerError)) throw error;
  if (error.status === 401) needsKey = true;
  // What is not found has been deleted meanwhile, which the next round shows.
  if (![0, 401, 404].includes(error.status)) fill(banner, faultNotice(error.fault));
}

function hurry() {
  isAwake = true;
  wake();
}

async function keepInStep() {
  for (;;) {
    const start = performance.now();
    const waitsForUser = needsKey;
    isAwake = false;
    // A request to a server that is frozen or cut off does not fail, so a long round is watched.
    const watch = setInterval(() => probe(patience), patience);
    if (!document.hidden || !account) await fetchNews().catch(report).catch(reportError);
    clearInterval(watch);
    const work = waitsForUser || isLost ? 0 : performance.now() - start;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, isAwake ? 0 : Math.min(Math.max(leastPause, pausePerWork * work), longestPause));
    });
  }
}

document.body.append(
  h(
    "aside",
    {},
    h(
      "a",
      { class: "brand", href: "#" },
      h("img", { src: "icon.svg", alt: "" }),
      "Orrery",
      h("small", {}, location.host),
    ),
    tree.element,
    create,
    h("footer", {}, themeSwitch(), button("Keyboard", showShortcuts, { class: "quiet", "data-shortcut": "?" })),
  ),
  h("div", { id: "work" }, banner, workspace.element),
);

connection.addEventListener("lost", () => {
  if (isLost) return;
  isLost = true;
  fill(
    banner,
    notice(
      "bad",
      h(
        "span",
        {},
        h("b", {}, `The server at ${location.host} does not answer. `),
        "What you have typed is kept, and the page carries on as soon as the server is back.",
      ),
    ),
  );
  hurry();
});
places.addEventListener("move", () => showPlace().catch(report));
changes.addEventListener("change", hurry);
document.addEventListener("visibilitychange", hurry);
listenForShortcuts();
guardDrafts();

if (isSecureContext) {
  keepInStep();
} else {
  fill(
    banner,
    faultNotice({
      message: "the browser lets a page sign requests only over HTTPS or from localhost",
      hint: "start the server with --https, or reach it through a tunnel to localhost",
    }),
  );
}
