// The fabric as report/html/picture.cpp describes it.

/**
 * @typedef {object} Arrangement One way to place and group the switches.
 * @property {string} name
 * @property {number} height
 * @property {number} spacing
 * @property {boolean} folds whether its groups are drawn as boxes that open
 * @property {[x: number, y: number, group: number][]} places
 * @property {string[]} groups
 *
 * @typedef {object} PictureData
 * @property {number} width
 * @property {boolean} grid
 * @property {Arrangement[]} arrangements
 * @property {[name: string, guid: string, lid: number, labels?: string[]][]} switches
 * @property {[name: string, guids: string, lid: number, at: number, port: number][]} hosts
 * @property {[a: number, portA: number, b: number, portB: number, speed: number][]} cables
 * @property {string[]} speeds
 * @property {Measure[]} measures
 * @property {(string[] | null)[]} routes of each routing, for each host; see `routeTo`
 *
 * @typedef {object} Measure
 * @property {string} name
 * @property {number[]} values two for each cable: from a, and from b
 * @property {number | null} routes their position
 * @property {string} stepsHeading
 * @property {[from: number, to: number, text: string][]} steps of a loop
 *
 * @typedef {{ id: number, name: string, guid: string, lid: number, labels: string[], ways: Way[], hosts: Host[] }} Switch
 * @typedef {{ id: number, name: string, guid: string, lid: number, at: Switch, port: number }} Host
 * @typedef {{ id: number, from: Switch, port: number, to: Switch, toPort: number, speed: string }} Way
 *   One direction of a cable. The other has the id `id ^ 1`.
 * @typedef {{ from: string, to: string, port: number, isMissing: boolean }} Place As `Row::Mark`, with GUIDs.
 * @typedef {{ from: Switch, to?: Switch, host?: Host, isMissing?: boolean, isDirected?: boolean }} Mark
 */

export class Model {
  /** @param {PictureData} data */
  constructor(data) {
    this.data = data;
    /** @type {Switch[]} */
    this.switches = data.switches.map(([name, guid, lid, labels = []], id) => ({
      id,
      name,
      guid,
      lid,
      labels,
      ways: [],
      hosts: [],
    }));
    /** @type {Host[]} */
    this.hosts = data.hosts.map(([name, guid, lid, at, port], id) => ({
      id,
      name,
      guid,
      lid,
      at: this.switches[at],
      port,
    }));
    /** @type {Way[]} */
    this.ways = data.cables.flatMap(([a, portA, b, portB, kind], i) => {
      const [one, other, speed] = [this.switches[a], this.switches[b], data.speeds[kind]];
      return [
        { id: 2 * i, from: one, port: portA, to: other, toPort: portB, speed },
        { id: 2 * i + 1, from: other, port: portB, to: one, toPort: portA, speed },
      ];
    });
    this.switchByGuid = new Map(this.switches.map((each) => [each.guid, each]));
    /** @type {Map<string, Host>} */
    this.hostByGuid = new Map();
    for (const way of this.ways) way.from.ways.push(way);
    for (const host of this.hosts) {
      host.at.hosts.push(host);
      for (const guid of host.guid.split(" ")) this.hostByGuid.set(guid, host);
    }
    this.named = [...this.switches, ...this.hosts].map((node) => ({
      node,
      text: `${node.name} ${node.guid} lid=${node.lid} `.toLowerCase(),
    }));
  }

  /**
   * A switch, the cable between two, or the cable to a host. Nothing if the fabric has neither end.
   * @param {Place} place
   * @returns {Mark | undefined}
   */
  markAt({ from, to, port, isMissing }) {
    const [near, far] = [this.switchByGuid.get(from), this.switchByGuid.get(to)];
    if (near && far) return { from: near, to: far, isMissing };
    const host = this.hostByGuid.get(from) ?? this.hostByGuid.get(to) ?? near?.hosts.find((each) => each.port === port);
    const at = near ?? far ?? host?.at;
    return at && { from: at, to: near?.ways.find((way) => way.port === port)?.to, host, isMissing };
  }

  /**
   * A host's string has a port for each switch that its packets cross, in the order in which they are first met when each
   * switch with hosts sends in turn. So this reads it by the same walk.
   * @param {string[]} routes
   * @param {Host} host
   * @returns {Map<Switch, Way | undefined>}
   */
  routeTo(routes, host) {
    const ports = routes[host.id].match(/!*./g) ?? [];
    /** @type {Map<Switch, Way | undefined>} */
    const next = new Map();
    for (const source of this.switches.filter((each) => each.hosts.length > 0)) {
      /** @type {Switch | undefined} */
      let at = source;
      while (at && at !== host.at && !next.has(at)) {
        const code = ports[next.size];
        const port = 64 * (code.length - 1) + code.charCodeAt(code.length - 1) - 63;
        next.set(
          at,
          at.ways.find((way) => way.port === port),
        );
        at = next.get(at)?.to;
      }
    }
    return next;
  }

  /**
   * @param {string[]} routes
   * @param {Host} source
   * @param {Host} destination
   */
  path(routes, source, destination) {
    const next = this.routeTo(routes, destination);
    /** @type {Way[]} */
    const ways = [];
    for (let way = next.get(source.at); way && !ways.includes(way); way = next.get(way.to)) ways.push(way);
    return { ways, arrives: (ways.at(-1)?.to ?? source.at) === destination.at };
  }
}

/**
 * @param {Switch} at
 * @param {number} port
 */
export function portName(at, port) {
  return at.labels[port] ? `${at.labels[port]} (${port})` : port;
}
