// The route between two hosts that the reader names.
import { add, addChoice } from "./dom.js";

/**
 * @typedef {import("./model.js").Host} Host
 * @typedef {import("./model.js").Model} Model
 */

const byName = new Intl.Collator("en", { numeric: true });

/** @param {Host} host */
const adapterOf = (host) => host.name.replace(/^\S*\s*/, "");

/**
 * The one port with that LID or GUID, or all with that description or of that server. A part of a name is none of these.
 * @param {Model} model
 * @param {string} text
 */
export function hostsNamed(model, text) {
  const name = text
    .trim()
    .toLowerCase()
    .replace(/^["']|["']$/g, "");
  const digits = name.replace(/^0x|:/g, "").padStart(16, "0");
  const where = (/** @type {(host: Host) => boolean} */ fits) => model.hosts.filter(fits);
  const ways = [
    where((host) => name === `lid=${host.lid}` || host.name.toLowerCase() === name),
    where((host) => [/\s/, /[\s.]/].some((end) => host.name.toLowerCase().split(end)[0] === name)),
    where((host) => name.length > 6 && host.guid.includes(`0x${digits}`)),
    where((host) => name === String(host.lid)),
  ];
  const hosts = ways.find((found) => found.length > 0) ?? [];
  return hosts.sort((one, other) => byName.compare(one.name, other.name) || one.lid - other.lid);
}

/**
 * Those of the two lists that are on one rail: with the same adapter's name, or else in the same place in their servers.
 * @param {Model} model
 * @param {Host[]} sources
 * @param {Host[]} destinations
 * @returns {[Host, Host][]}
 */
function onTheSameRail(model, sources, destinations) {
  if (sources.length === 1 && destinations.length === 1) return [[sources[0], destinations[0]]];
  const place = (/** @type {Host} */ host) => hostsNamed(model, host.name.split(/\s/)[0]).indexOf(host);
  /** @type {(rail: (host: Host) => unknown) => [Host, Host][]} */
  const pairedBy = (rail) =>
    sources.flatMap((from) => {
      const alike = destinations.filter((to) => rail(to) === rail(from));
      return alike.length === 1 ? [/** @type {[Host, Host]} */ ([from, alike[0]])] : [];
    });
  const pairs = [adapterOf, place].map(pairedBy).find((found) => found.length > 0);
  return pairs ?? [[sources[0], destinations[0]]];
}

/**
 * Says what is wrong with the names, or lets the reader choose a rail and shows its two hosts.
 * @param {HTMLElement} parent
 * @param {Model} model
 * @param {string[]} names
 * @param {(holder: HTMLElement, one: Host, other: Host) => void} show
 */
export function addPathBetween(parent, model, names, show) {
  const ends = names.map((name) => hostsNamed(model, name));
  names.forEach((name, i) => {
    if (name.trim() && ends[i].length === 0)
      add(parent, "p", `No host is named ${name}. Give a whole name, a GUID or lid=12.`, "note");
  });
  if (ends.some((hosts) => hosts.length === 0)) return;
  const pairs = onTheSameRail(model, ends[0], ends[1]);
  const tools = add(parent, "div", "", "tools");
  const holder = add(parent, "div");
  const showRail = (/** @type {number} */ rail) => {
    holder.replaceChildren();
    show(holder, ...pairs[rail]);
  };
  addChoice(
    tools,
    "Rail",
    pairs.map(([from]) => adapterOf(from) || `LID ${from.lid}`),
    showRail,
  );
  showRail(0);
}
