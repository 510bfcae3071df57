// The command's JSON as figures and tables. A part that the JSON lacks is left out.
import { add, shown } from "./dom.js";
import { addTable } from "./table.js";

/**
 * @typedef {Record<string, any>} Json as docs/formats.md describes it
 * @typedef {import("./explorer.js").Explorer} Explorer
 * @typedef {import("./model.js").Mark} Mark
 * @typedef {import("./table.js").Column<Json>} JsonColumn
 */

const figures = [
  ["switches", "switches"],
  ["hosts", "hosts"],
  ["links", "links"],
  ["pieces", "pieces"],
  ["cables missing", "missing_cables"],
  ["VLs", "vls"],
  ["host pairs unreachable", "unreachable_pairs"],
  ["routes on the busiest link", "max_load"],
  ["the same before", "old/max_load"],
  ["entries changed", "entries_changed"],
  ["stages", "stages"],
  ["pairs dropped", "dropped_pairs"],
];

/**
 * @param {Json} json
 * @param {string} path
 * @returns {any}
 */
function at(json, path) {
  return path.split("/").reduce((part, key) => part?.[key], json);
}

/**
 * @param {string} heading
 * @returns {JsonColumn}
 */
function field(heading, path = heading.replace(/ /g, "_")) {
  return [heading, (row) => at(row, path)];
}

/**
 * @param {string} heading
 * @param {string} path
 * @returns {JsonColumn}
 */
function percent(heading, path) {
  return [`${heading}, %`, (row) => (typeof at(row, path) === "number" ? Math.round(1e4 * at(row, path)) / 100 : null)];
}

/**
 * @param {string} heading
 * @param {string} prefix
 * @returns {JsonColumn}
 */
function cableEnd(heading, prefix) {
  return [
    heading,
    (row) => {
      const [name, port, label] = ["name", "port", "label"].map((key) => row[prefix + key]);
      return `${name ?? ""}${port ? ` port ${label ? `${label} (${port})` : port}` : ""}`;
    },
  ];
}

/** @param {Json} row */
function standing(row) {
  if (row.refusal) return "refused";
  if (row.cannot_judge.length > 0) return "UNCHECKED";
  if (!row.deadlock_free) return "CAN DEADLOCK";
  if (!row.passes) return "LOSES PAIRS";
  if (!row.reply_safe) return "replies can deadlock";
  return row.best ? "BEST" : row.assumptions.length > 0 ? "safe on an assumption" : "safe";
}

const channelColumns = [
  field("from", "switch/name"),
  field("port"),
  field("to", "to_switch/name"),
  field("its port", "to_port"),
];
const changeColumns = [field("entries changed"), field("switches changed"), field("SL changes", "sl_changes")];

/**
 * `marks` says where on the fabric a row lies. With `isFault`, all rows are marked from the start.
 * @type {{ title: string, key: string, columns: JsonColumn[], isFault?: boolean, mood?: (row: Json) => string,
 *          marks?: (row: Json) => { from?: string, to?: string, port?: number, isMissing?: boolean }[] }[]}
 */
const listings = [
  {
    title: "Findings",
    key: "findings",
    columns: [
      field("kind"),
      cableEnd("at", ""),
      cableEnd("far end", "far_"),
      cableEnd("belongs at", "expected_"),
      field("detail"),
    ],
    isFault: true,
    marks: (row) => [{ from: row.guid, to: row.far_guid, isMissing: ["missing", "uneven_uplinks"].includes(row.kind) }],
  },
  {
    title: "Hosts cut off",
    key: "cut_off",
    columns: [field("name"), field("GUID", "guid")],
    marks: (row) => [{ from: row.guid }],
  },
  {
    title: "Lost routes, one for each cause",
    key: "lost_routes",
    columns: [
      field("cause"),
      field("from", "source/name"),
      field("to", "destination/name"),
      ["lost at", (row) => row.path.at(-1)?.name],
      field("port"),
    ],
    isFault: true,
    marks: (row) => [{ from: row.path.at(-1)?.guid }],
  },
  {
    title: "The job's flows with no route",
    key: "job/lost",
    columns: [field("from", "source/name"), field("to", "destination/name")],
  },
  {
    title: "Links that the job's flows share",
    key: "job/shared_links",
    columns: [...channelColumns, field("flows")],
    marks: (row) => [{ from: row.switch.guid, to: row.to_switch.guid }],
  },
  {
    title: "Routings",
    key: "rows",
    columns: [
      field("name"),
      ["verdict", standing],
      field("VLs", "vls"),
      field("SLs", "sls"),
      ...["max_load", "stretch", "lost pairs", "sl0_safe", "multicast"].map((key) => field(key)),
      field("bandwidth", "permutation_bandwidth"),
      ...["ring", "shift", "butterfly"].map((key) => field(key, `jobs/${key}`)),
      field("this job", "job/bandwidth"),
      field("seconds"),
      field("refusal"),
    ],
    mood: (row) => (row.best ? "good" : row.refusal ? "" : !row.passes ? "bad" : row.reply_safe ? "" : "warn"),
  },
  {
    title: "Failures, the most harmful first",
    key: "failures",
    columns: [
      field("failure"),
      field("hosts cut off"),
      percent("harm to the rest", "harm"),
      percent("all bandwidth lost", "bandwidth_lost"),
      field("max_load"),
      ...changeColumns,
      field("safe", "passes"),
      field("safe in one step", "transition_safe"),
      field("refusal"),
    ],
    mood: (row) => (row.passes ? "" : "bad"),
    marks: (row) => row.parts.map((/** @type {Json} */ part) => ({ from: part.switch.guid, port: part.port })),
  },
  {
    title: "Stages",
    key: "steps",
    columns: [
      field("stage"),
      ...changeColumns,
      field("lanes change", "sl2vl_changed"),
      field("waiting pairs"),
      field("multicast cut"),
      field("unchecked"),
      ["the old loop remains", (row) => row.old_loop !== null],
    ],
    mood: (row) => (row.old_loop ? "bad" : row.waiting_pairs > 0 ? "warn" : ""),
  },
  {
    title: "Pairs dropped on the way",
    key: "dropped",
    columns: [field("to", "destination/name"), field("sources", "source_lids/length")],
  },
  {
    title: "Runs",
    key: "points",
    columns: [
      ...["state", "offered", "accepted"].map((key) => field(key)),
      field("±", "accepted_ci95"),
      field("latency, cycles", "latency_mean"),
      ["±", (row) => row.latency_ci95 ?? (row.state === "saturated" ? "" : "too short to tell")],
      field("99th percentile", "latency_p99"),
      field("latency, ns", "latency_mean_ns"),
      field("Gb/s", "accepted_gbps"),
      field("fairness"),
      percent("out of order", "out_of_order"),
    ],
    mood: (row) => (row.state === "deadlocked" ? "bad" : ""),
  },
  {
    title: "Jobs",
    key: "points/0/jobs",
    columns: ["name", "ranks", "completion cycles", "alone cycles", "slowdown"].map((key) => field(key)),
  },
];

/**
 * @param {HTMLElement} parent
 * @param {Json} result
 */
export function addFigures(parent, result) {
  for (const [label, key] of figures) {
    const value = at(result, key);
    if (typeof value !== "number" || (key === "pieces" && value === 1)) continue;
    const figure = add(parent, "div");
    add(figure, "strong", shown(value)).dataset.key = key;
    add(figure, "span", label);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Json} result
 */
function addJobSpeeds(parent, result) {
  if (!result.jobs) return;
  add(parent, "h2", "Job speed, as a share of the links' rate");
  const grid = add(parent, "div", "", "speeds");
  for (const kind of ["ring", "shift", "butterfly"]) {
    add(grid, "span", kind);
    Object.assign(add(grid, "progress"), { value: result.jobs[kind], ariaLabel: kind });
    const before = result.old?.jobs ? `before: ${result.old.jobs[kind].toFixed(2)}; ` : "";
    add(
      grid,
      "span",
      `${result.jobs[kind].toFixed(2)} (${before}the cables allow ${result.jobs.limit[kind].toFixed(2)})`,
    );
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Json} result
 * @param {Explorer | undefined} explorer
 */
export function addResults(parent, result, explorer) {
  addJobSpeeds(parent, result);
  for (const { title, key, columns, marks, isFault, mood } of listings) {
    /** @type {Json[]} */
    const rows = at(result, key) ?? [];
    if (!marks || !explorer) {
      addTable(parent, title, rows, columns, { key, mood });
      continue;
    }
    /** @type {(row: Json) => Mark[]} */
    const marksOf = (row) =>
      marks(row).flatMap(({ from, to, port, isMissing }) => {
        const [near, far] = [from, to].map((guid) => explorer.model.byGuid.get(guid ?? ""));
        const only = near ?? far;
        return only ? [{ from: only, to: port ? only.ways.find((way) => way.port === port)?.to : far, isMissing }] : [];
      });
    addTable(parent, title, rows, columns, { key, mood, choose: (row) => explorer.point(marksOf(row)) });
    if (isFault) explorer.view.highlights.faults = explorer.view.highlights.faults.concat(rows.flatMap(marksOf));
    if (key === "failures" && rows.length > 0) explorer.view.highlights.focus = marksOf(rows[0]);
  }
}
