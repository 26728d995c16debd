import { rest } from "../common/api.js";
import { field, openForm, textInput } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { dropDrafts } from "../common/drafts.js";
import { go } from "../common/place.js";
import { announceChange } from "../common/scope.js";

/**
 * The part of a page that deletes a container, or without one a database, once its name has been typed.
 * @param {{database: string, container?: string}} names
 */
export function deleteSection({ database, container }) {
  const [kind, name, contents] = container ? ["container", container, "items"] : ["database", database, "containers"];
  const confirm = () => {
    const typed = textInput("Name");
    const submit = async () => {
      if (typed.value !== name) throw new Error(`nothing has been deleted: the ${kind} is named ${name}`);
      await rest("DELETE", container ? ["dbs", database, "colls", container] : ["dbs", database]);
      dropDrafts(...(container ? [database, container] : [database]));
      go(container ? { database } : {});
      announceChange();
    };
    openForm(
      { title: `Delete the ${kind} ${name}?`, action: "Delete", isDangerous: true, submit },
      h("p", {}, `All of its ${contents} go with it, and this cannot be undone.`),
      field("Type its name", typed),
    );
    typed.focus();
  };
  return h(
    "section",
    { class: "card row" },
    h("span", { class: "grow" }, `Deleting the ${kind} deletes all of its ${contents}.`),
    button(`Delete ${kind}`, confirm, { class: "danger" }),
  );
}
