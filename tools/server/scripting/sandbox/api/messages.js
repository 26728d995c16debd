// The request and the response, as `getContext()` gives them.

/** In UTF-16 code units. The server counts the bytes of what is finally sent. */
const maxBodyLength = 4 * 1024 * 1024;

/** The errors for bodies past that length. @type {WeakSet<object>} */
const sizeErrors = new WeakSet();

/** @param {unknown} value */
function checkLength(value) {
  const length = (typeof value === "object" ? JSON.stringify(value) : String(value))?.length ?? 0;
  if (length <= maxBodyLength) return;
  const message = `Resulting message would be too large: the body has ${length} characters, and the limit is 4 MB`;
  const error = misuse(message, errorCodes.RequestEntityTooLarge);
  sizeErrors.add(error);
  throw error;
}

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
    if (name === undefined) return;
    if (!this.#values.has(name)) throw misuse(`the ${this.#description} has no value named ${name}`);
    if (this.#isReadOnly) throw misuse(`this script cannot change the ${this.#description}`, errorCodes.Forbidden);
    checkLength(value);
    this.#values.set(name, value);
    this.#isSet ||= name === "Body";
  }

  /**
   * Appending is JavaScript's `+`, so it adds numbers.
   * @param {string} name
   * @param {any} value
   */
  appendValue(name, value) {
    const before = this.getValue(name) ?? undefined;
    this.setValue(name, before === undefined ? value : before + value);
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
function makeResponse({ role, response }) {
  const message = new Message("response", { Body: role === "procedure" ? "" : parseBody(response) }, false);
  // Orrery sets no quota on resources.
  return Object.assign(message, { getMaxResourceQuota: () => "", getResourceQuotaCurrentUsage: () => "" });
}
