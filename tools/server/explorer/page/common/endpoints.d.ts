// The arguments and answers of the endpoints in ../../api.

/** A user's JSON, which the page never parses, because that would round large integers. */
type JsonText = string;
/** A key or a key prefix, with "{}" for a missing value. */
type Key = JsonText[];

/** For a query, `start` and `end` count bytes of UTF-8. */
interface Fault {
  message: string;
  hint?: string;
  start?: number;
  end?: number;
}
interface Throughput {
  units: number;
  autoscale: boolean;
}
interface OwnSettings {
  maxPhysicalPartitionBytes?: number;
  maxLogicalPartitionBytes?: number;
  throttle?: boolean;
}
interface Definition {
  id: string;
  defaultTtl?: number;
  orrery?: OwnSettings;
  [setting: string]: unknown;
}

interface DatabaseSummary {
  id: string;
  rid: string;
  throughput?: Throughput;
  containers: { id: string; rid: string; etag: string }[];
}
interface Account {
  instance: string;
  maxKeyLevels: number;
  containerSettings?: OwnSettings;
  databases: DatabaseSummary[];
}
interface ContainerDetails {
  rid: string;
  etag: string;
  definition: Definition;
  paths: string[];
  uniqueKeys: string[][];
  physicalLimit: number;
  logicalLimit: number;
  throughput?: Throughput;
  warnings: string[];
}

interface Group {
  key: Key;
  items: number;
  bytes: number;
}
interface ItemName {
  id: string;
  key: Key;
}
interface Item extends ItemName {
  text: JsonText;
  etag: string;
  /** It stands for the ETag and the content together. */
  revision: string;
  timestamp: number;
  bytes: number;
  partition: string;
}
interface Refusal extends Fault {
  status: number;
  /** The text has another id or key than the item that it was to replace. */
  isOtherItem?: boolean;
  wouldRound?: boolean;
  rival?: ItemName;
}

type RouteKind = "single-partition" | "targeted" | "fan-out" | "empty";
interface QueryText {
  query: string;
  parameters: Record<string, string>;
  key: Key;
}
interface PlanNode {
  operator: string;
  rows?: number;
  timeMs?: number;
  inputs: PlanNode[];
}
interface Explanation {
  route: RouteKind;
  pointRead: boolean;
  prefixes: Key[];
  prefixCount: number;
  reason: string;
  suggestion?: string;
  warnings: Fault[];
  plan: PlanNode;
  /** Places in the list of physical partitions. It is missing if they depend on a parameter that has no value. */
  visited?: number[];
  partitionCount: number;
  stats?: { partitionsVisited: number; itemsRead: number; rows: number; elapsedMs: number; requestCharge: number };
}
interface Page {
  rows: JsonText[];
  /** On request, the item that each row is, if it is a whole one. */
  items: (ItemName | null)[];
  continuation?: string;
  explanation: Explanation;
  notes: string[];
}
interface Vocabulary {
  keywords: string[];
  functions: { name: string; parameters: string; summary: string }[];
}
/** `parent` and `step` are written as in a query, with "[]" for any element. */
interface PropertyPath {
  parent: string;
  name: string;
  step: string;
  type: string;
}

interface Partition {
  id: string;
  min: string;
  max: string;
  parents: string[];
  items: number;
  bytes: number;
  keys: number;
  firstLevelCount: number;
  largest?: Key;
}
interface PlacedGroup extends Group {
  firstPartition: number;
  partitionCount: number;
}
interface Census {
  items: number;
  bytes: number;
  keys: number;
  physicalLimit: number;
  logicalLimit: number;
  partitions: Partition[];
  levels: { count: number; largest: PlacedGroup[] }[];
}

interface Loaded {
  created: number;
  replaced: number;
  skipped: number;
  reasons: Fault[];
  warnings: string[];
}

interface Exchange {
  number: number;
  time: number;
  milliseconds: number;
  status: number;
  charge: number;
  error?: string;
  operation: string;
  path: string;
  database?: string;
  container?: string;
  id?: string;
  key: Key;
  route?: RouteKind;
  partitions?: string;
  query?: string;
  parameters: Record<string, JsonText>;
}

/** Each has its arguments and its answer. One that works on a container also takes `database` and `container`. */
interface Endpoints {
  account: [{}, Account];
  container: [{}, ContainerDetails];
  check: [
    { database: string; definition: Definition; levels: string[]; uniqueKeys: string[] },
    { definition: Definition; problems: Record<string, Fault>; warnings: string[] },
  ];

  keys: [
    { key: Key; find: string; limit?: number },
    { items: number; bytes: number; version?: string; count: number; largest: Group[] },
  ];
  items: [
    { key: Key; find: string; continuation?: string },
    { items: (ItemName & { preview: string })[]; continuation?: string },
  ];
  item: [ItemName, Item];
  blank: [{ key: Key }, { text: JsonText }];
  save: [{ id?: string; key?: Key; revision?: string; mayRound?: boolean }, { saved: Item } | { refused: Refusal }];
  delete: [ItemName & { revision: string }, {}];

  explain: [
    QueryText,
    { parameters?: { name: string; type?: string }[]; formatted?: string; explanation?: Explanation; error?: Fault },
  ];
  query: [QueryText & { job: string; rows?: number; continuation?: string; namesItems?: boolean }, Page];
  vocabulary: [{}, Vocabulary];
  paths: [{}, { paths: PropertyPath[] }];

  partitions: [{ partition?: string }, Census];

  upload: [{ job: string; offset: number }, {}];
  import: [{ job: string; files: { name: string; size: number }[]; upsert: boolean; skipErrors: boolean }, Loaded];
  samples: [{ job: string; first: number; count: number }, Loaded];
  progress: [{ job: string }, { bytesRead: number; itemsRead: number; itemsStored: number }];
  cancel: [{ job: string }, {}];

  requests: [{ instance: string; after: number }, { instance: string; kept: number; requests: Exchange[] }];
  advice: [
    { job: string; after: number; expectedBytes?: number; writesPerSecond?: number },
    { advice: { recommendation: string }; page: string; report: string },
  ];
}
