// The request and the response, as `getContext()` gives them.

/** A set of named values, of which "Body" is the one that leaves the sandbox. */
class Message {
  /** @type {Map<string, unknown>} */
  #values;
  #description;
  #isReadOnly;
  #isSet = false;

  /**
   * @param {string} description
   * @param {Record<string, unknown>} values
   * @param {boolean} isReadOnly
   */
  constructor(description, values, isReadOnly) {
    this.#description = description;
    this.#values = new Map(Object.entries(values));
    this.#isReadOnly = isReadOnly;
  }

  /** @param {string} name */
  getValue(name) {
    return this.#values.get(name);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  setValue(name, value) {
    if (this.#isReadOnly) throw new Error(`this script cannot change the ${this.#description}`);
    if (!this.#values.has(name)) throw new Error(`the ${this.#description} has no value named ${name}`);
    this.#values.set(name, value);
    this.#isSet ||= name === "Body";
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  appendValue(name, value) {
    this.setValue(name, `${this.getValue(name) ?? ""}${value}`);
  }

  getBody() {
    return this.getValue("Body");
  }

  /** @param {unknown} body */
  setBody(body) {
    this.setValue("Body", body);
  }

  /** @param {unknown} more */
  appendBody(more) {
    this.appendValue("Body", more);
  }

  /**
   * Undefined unless the script has set it.
   * @param {Message} message
   */
  static newBody(message) {
    return message.#isSet ? message.getBody() : undefined;
  }
}

/** @param {string} text */
function parseBody(text) {
  return text === "" ? undefined : JSON.parse(text);
}

/**
 * A script may give an item as an object, or as JSON text.
 * @param {unknown} item
 */
function itemText(item) {
  return typeof item === "string" ? item : JSON.stringify(item);
}

/** @param {Job} job */
function makeRequest({ role, request, operation }) {
  const message = new Message("request", { Body: parseBody(request), OperationType: operation }, role !== "pre");
  return Object.assign(message, { getOperationType: () => operation });
}

/** @param {Job} job */
function makeResponse({ response }) {
  const message = new Message("response", { Body: parseBody(response) }, false);
  // Orrery sets no quota on resources.
  return Object.assign(message, { getMaxResourceQuota: () => "", getResourceQuotaCurrentUsage: () => "" });
}
