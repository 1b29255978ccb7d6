/** What `RequestRows.show` in requests.py returns. It leaves out what is empty. */
interface Entry {
  id: number;
  kind: "scan" | "held" | "risky" | "unconfirmed" | "merged";
  method: string;
  url: string;
  template: string;
  selects?: string;
  status: string;
  type?: string;
  risk?: string;
  reason?: string;
  steps: string[];
  markup?: string;
  merged?: number;
  inputs?: [place: string, name: string, value: string][];
  whole?: boolean;
  bytes?: string;
  excerpt?: string;
  // Positions in `pieces`.
  raw: number[];
  curl: number[];
  sqlmap: number[];
  response: number[];
  caption: number[];
}

/** As in tables.py. */
interface Item {
  text: string;
  note?: string;
  request?: number;
}

interface Row {
  cells: string[];
  request?: number;
  evidence?: string;
  items?: Item[];
}

interface Table {
  title: string;
  note: string;
  columns: string[];
  rows: Row[];
  total: number;
  count: number;
  command: string;
}

interface Section {
  id: string;
  name: string;
  tables: Table[];
  count: number | null;
  unit: string;
  question: string;
  answer: string;
}

/** As in overview.py. */
interface Overview {
  sites: string[];
  statements: { tone: string; title: string; text: string; command: string }[];
  parts: { kind: string; name: string; count: number; meaning: string }[];
  times: number[];
  seconds: number;
  trend: string;
  skipped: Record<string, number>;
}

interface CrawlReport {
  overview: Overview;
  reveal: string;
  entries: Entry[];
  pieces: string[];
  sections: Section[];
}

/** All that the address holds. A missing value is empty. */
type View = Record<"tab" | "q" | "kind" | "method" | "status" | "sort" | "route" | "row" | "request", string>;

/** A row as the page draws it. */
interface Line {
  draw: () => HTMLElement[];
  opens?: Partial<View>;
}

interface Route {
  name: string;
  path: string;
  count: number;
  children: Map<string, Route>;
}
