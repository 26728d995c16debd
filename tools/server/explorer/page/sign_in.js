// Finds the account's key: the one that everybody knows, or one that the user types. That one is kept only in memory,
// because browsers write even a tab's own storage to the disk.

import { ServerError, ask, publishedKey, useKey } from "./common/api.js";
import { field, textInput } from "./common/dialog.js";
import { h } from "./common/dom.js";
import { attempt } from "./common/notice.js";

/** @param {string} key */
async function isAccepted(key) {
  try {
    await useKey(key);
    await ask("account", {});
    return true;
  } catch (error) {
    if (error instanceof ServerError && error.status !== 401) throw error;
    return false;
  }
}

/** Returns once requests are signed with the right key. */
export async function signIn() {
  const published = await publishedKey();
  if (published) return useKey(published);

  const input = textInput("Master key", { type: "password", required: true });
  const failure = h("div");
  const help = "It is the value of --key or ORRERY_KEY. The page keeps it only in memory, so a reload asks again.";
  const form = h(
    "form",
    {},
    field("Master key", input, h("small", {}, help)),
    failure,
    h("footer", {}, h("button", { class: "primary" }, "Open")),
  );
  const dialog = h(
    "dialog",
    { class: "lasting", "aria-label": "Key" },
    h("h2", {}, "This server has a key of its own"),
    form,
  );
  dialog.onclose = () => dialog.isConnected && dialog.showModal();
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(failure, async () => {
        const key = input.value.trim();
        if (!(await isAccepted(key))) throw new Error("that is not this server's key");
        input.value = "";
        resolve(undefined);
      });
    };
  });
  dialog.remove();
}
