// The libraries that the build joins into libraries.js.

import "codemirror";
import "codemirror/addon/display/placeholder";
import "codemirror/addon/edit/closebrackets";
import "codemirror/addon/edit/matchbrackets";
import "codemirror/addon/hint/show-hint";
import "codemirror/addon/mode/simple";
import "codemirror/addon/runmode/runmode";

declare global {
  const d3: typeof import("d3-hierarchy");
}
