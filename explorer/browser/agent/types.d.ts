/** Given by explorer/browser/agent/__init__.py, which joins the scripts of this folder in one function. */
declare const config: {
  /** The window property that holds the agent. */
  name: string;
  /** While signing in, the page may navigate, store and wait as it likes. */
  passive: boolean;
  /** Those that describe a field as they stand. */
  fieldAttributes: string[];
  /** Marks a request that follows a change of route. */
  routedHeader: string;
  /** addon/protocol/controls.toml */
  controls: {
    label_attributes: string[];
    mark_attributes: string[];
    icon_tags: string[];
    icon_attributes: string[];
    confirm_call: string;
    confirm_option: string;
    dialog: string;
    heading: string;
    shown_field: string;
    toggle: string;
    opener: string;
    roles: [string, string][];
  };
};

type Callback = (...args: any[]) => any;
type Gesture =
  | "click"
  | "hold"
  | "dblclick"
  | "contextmenu"
  | "hover"
  | "unhover"
  | "key"
  | "focus"
  | "scroll"
  | "drag"
  | "drop"
  | "dispatch"
  | "type"
  | "enter"
  | "select"
  | "submit"
  | "leave";

interface Timer {
  run: (() => void) | null;
  cancel: () => void;
  chain: Chain;
  delay: number;
  due: number;
  repeats: boolean;
  epoch: number;
  /** How many animation frames in a row have each asked for the next. */
  frames: number;
}

/** Timers with one callback and delay that follow each other: an interval, an animation or a poll. */
interface Chain {
  key: string;
  firings: number;
  requests: Map<string, number>;
  polls: boolean;
}

/** Event type to the source text of its handlers. */
type Handlers = Map<string, string[]>;

interface Rule {
  selector: string;
  type: string;
  source: string;
}

/** What the listeners of an element's ancestors mean for it. */
interface Delegation {
  rules: Rule[];
  anyRule: string;
  types: Set<string>;
  /** A handler above asks which element was clicked: on the whole page, or on a container. */
  asksTarget: "" | "page" | "container";
  source: string;
}

interface Use {
  gesture: Gesture;
  source: string;
  /** What to try in turn: keys, event types, option values or what to type. */
  variants?: string[];
  /** Nothing shows that it is a control, so it is tried last. */
  lowSignal?: boolean;
  /** Its handler seems to send what is in the fields around it. */
  readsFields?: boolean;
  /** It shows what the text in its form will look like, so there must be some. */
  previews?: boolean;
}

interface Facts {
  stale: boolean;
  above: Delegation;
  below: Delegation;
  cursor: string;
  uses: Use[];
  plainLink: boolean;
  /** A handler of its own, or one above that picks it out, hears it. */
  handled: boolean;
  shape: string;
  features: Map<string, string>;
}

interface Group {
  use: Use;
  elements: Element[];
  patience: number;
  familyKey: string;
  record: boolean;
}
interface Evidence {
  label: string;
  marks: string;
  context: string;
  confirm: string | null;
  toggle: boolean;
  element: string;
  role: string;
  language: string;
}
interface Link {
  url: string;
  source: string;
  role: string;
  method?: string;
  control?: Evidence;
  guessed?: boolean;
}
interface Point {
  x: number;
  y: number;
}
/** The real input that finishes a gesture. */
interface Input {
  points?: Point[];
  /** Inserted before the keys are pressed. */
  text?: string;
  keys?: string[];
}
type FieldValue = null | string | boolean | { name: string; content_type: string; content: string };
