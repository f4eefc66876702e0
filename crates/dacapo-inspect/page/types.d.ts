// The answers of the routes under api/v1/, which docs/inspector.md describes.

/** A component's or resource's value. An integer that a `number` would round is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

export interface Status {
  title: string;
  tick: number;
  paused: boolean;
  entities: number;
  edits: number;
  /** The tick of the edit that `undo` would take back. */
  undo: number | null;
  history: { first: number; last: number; records: number } | null;
  history_error: string | null;
  /** Why the game was paused. */
  note: { tick: number; text: string } | null;
  watches: Watch[];
}

export interface Watch {
  id: number;
  entity: string | null;
  name: string;
  field: string;
  crosses: number | null;
}

export interface Found {
  tick: number | null;
  before?: Json;
  after?: Json;
  /** Where to go on from, if the search stopped early. */
  next: number | null;
}

export interface Count {
  name: string;
  count: number;
}

export interface Events {
  counts: Count[];
  total: number;
  events: { name: string; value: Json }[];
}

export interface Edge {
  name: string;
  direction: "out" | "in" | "both";
  /** The other end. */
  entity: Label;
  data?: Json;
}

export interface Edges {
  total: number;
  edges: Edge[];
}

export interface ChangeCounts {
  entities: Record<string, number>;
  components: Count[];
  next: number | null;
}

export interface Point extends Label {
  x: number;
  y: number;
  /** An index into `kinds`. */
  kind: number;
  enabled: boolean;
}

export interface Points {
  total: number;
  kinds: string[][];
  points: Point[];
}

export interface MapField {
  component: string;
  field: string;
}

export interface Types {
  components: string[];
}

export interface Label {
  id: string;
  name: string | null;
}

export interface Row extends Label {
  components: string[];
  children: number;
}

export interface Listing {
  total: number;
  entities: Row[];
}

/** A component or a resource. One that is not registered has its Rust name, and no value. */
export interface Item {
  name: string;
  registered: boolean;
  enabled?: boolean;
  value?: Json;
  marker: boolean;
  error?: string;
}

export interface Entity extends Label {
  parent: Label | null;
  components: Item[];
}

/** A field that differs. The side on which it does not exist is left out. */
export interface Delta {
  field: string;
  before?: Json;
  after?: Json;
}

export interface Change {
  change: "added" | "removed" | "changed" | "enabled" | "disabled";
  fields: Delta[];
}

export interface NamedChange extends Change {
  name: string;
}

export interface Changes {
  resources: NamedChange[];
  entities: (Label & { change: "spawned" | "despawned" | "changed"; components: NamedChange[] })[];
  next: number | null;
}

export interface Writers {
  tick: number;
  systems: (Change & { system: string; observer?: string })[];
  outside: Change | null;
}

export interface Plot {
  ticks: number[];
  values: (number | bigint | null)[];
}

export interface Systems {
  systems: { name: string; batch: number; seconds: number }[];
  plan: string;
}

export interface Memory {
  tables: { components: string[]; rows: number; bytes: number }[];
  sparse: { component: string; rows: number; bytes: number }[];
  ids: number;
  history: { records: number; bytes: number };
}

/** Whose value is meant: an entity's component, or a resource. */
export type Owner = { entity: string; component: string } | { resource: string };

/** A plotted field. */
export interface Series {
  key: string;
  label: string;
  owner: Owner;
  field: string;
}
