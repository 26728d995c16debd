import { button } from "./common/dom.js";
import { Stored } from "./common/storage.js";

const themes = ["auto", "light", "dark"];

export function themeSwitch() {
  /** @type {Stored<string>} */
  const chosen = new Stored("localStorage", "theme");
  const current = () => chosen.get() ?? themes[0];
  const apply = () => {
    document.documentElement.dataset.theme = current();
    control.textContent = `Theme: ${current()}`;
  };
  const control = button(
    "",
    () => {
      chosen.set(themes[(themes.indexOf(current()) + 1) % themes.length]);
      apply();
    },
    { class: "quiet" },
  );
  apply();
  return control;
}
