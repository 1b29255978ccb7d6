/** What `_show` in requests.py returns. */
interface Entry {
  method: string;
  url: string;
  template: string;
  status: number;
  type: string;
  outcome: string;
  risk: string;
  reason: string;
  cause: string;
  page: string;
  steps: string[];
  merged: number;
  parameters: string[];
  raw: string;
  curl: string;
  sqlmap: string;
}

/** As in sections.py. */
interface Table {
  title: string;
  note: string;
  columns: string[];
  rows: string[][];
  total: number;
}

interface Section {
  name: string;
  tables: Table[];
  count: number | null;
  empty: string;
}

interface CrawlReport {
  sites: string[];
  ending: { ending?: string; reason: string; seconds: number } | null;
  redacted: boolean;
  figures: Record<string, number>;
  times: number[];
  entries: Entry[];
  sections: Section[];
}

interface Route {
  name: string;
  entries: Entry[];
  children: Map<string, Route>;
}
