// The browser's storage may be full or forbidden. The page then remembers until it is closed.

/** @template Value */
export class Stored {
  /** @type {Map<string, unknown>} */
  static #unsaved = new Map();

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {unknown[]} name
   */
  constructor(area, ...name) {
    this.area = area;
    this.name = JSON.stringify(["orrery", ...name]);
  }

  /**
   * The entries whose names start with these parts.
   * @param {"localStorage" | "sessionStorage"} area
   * @param {unknown[]} name
   */
  static under(area, ...name) {
    const names = [...Stored.#unsaved.keys()];
    try {
      names.push(...Object.keys(window[area]));
    } catch {
      // Then all entries are among the unsaved ones.
    }
    const start = new Stored(area, ...name).name.slice(0, -1);
    return names
      .filter((each) => each.startsWith(start))
      .map((each) => new Stored(area, ...JSON.parse(each).slice(1)))
      .filter((entry) => entry.get() !== undefined);
  }

  /** @returns {Value | undefined} */
  get() {
    if (Stored.#unsaved.has(this.name)) return /** @type {Value} */ (Stored.#unsaved.get(this.name));
    try {
      return JSON.parse(window[this.area].getItem(this.name) ?? "null") ?? undefined;
    } catch {
      return undefined;
    }
  }

  /** @param {Value | undefined} value */
  set(value) {
    try {
      window[this.area].removeItem(this.name);
      if (value !== undefined) window[this.area].setItem(this.name, JSON.stringify(value));
      Stored.#unsaved.delete(this.name);
    } catch {
      Stored.#unsaved.set(this.name, value);
    }
  }
}
