// The answers of the routes under api/v1/, which docs/inspector.md describes.

/** A component's or resource's value. An integer that a `number` would round is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

export interface Status {
  title: string;
  tick: number;
  paused: boolean;
  entities: number;
  edits: number;
  history: { first: number; last: number; records: number } | null;
  history_error: string | null;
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
  systems: (Change & { system: string })[];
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
