import { h, meter } from "../common/dom.js";
import { counted, duration } from "../common/format.js";

/**
 * @param {PlanNode} node
 * @returns {number}
 */
function totalTime(node) {
  return node.inputs.reduce((sum, input) => sum + totalTime(input), node.timeMs ?? 0);
}

/**
 * The operators as a tree, whose root gives the query's rows. Each has its rows, its time and its share of all time.
 * @param {PlanNode} plan
 */
export function planTree(plan) {
  const total = totalTime(plan) || 1;
  /**
   * @param {PlanNode} node
   * @returns {HTMLElement}
   */
  const branch = ({ operator, rows, timeMs, inputs }) => {
    const [, kind, detail] = /^([^:]*):?(.*)$/s.exec(operator) ?? [];
    return h(
      "li",
      {},
      h(
        "div",
        {},
        h("span", {}, h("b", {}, kind), h("code", {}, detail)),
        h("span", {}, rows !== undefined && counted(rows, "row")),
        h("span", {}, timeMs !== undefined && duration(timeMs)),
        timeMs === undefined ? h("span") : meter(timeMs / total),
      ),
      inputs.length > 0 && h("ul", {}, ...inputs.toReversed().map(branch)),
    );
  };
  return h("ul", { class: "plan", "aria-label": "Plan" }, branch(plan));
}
