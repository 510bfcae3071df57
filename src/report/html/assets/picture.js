// Draws the fabric that report/picture.cpp describes. Names come from the cluster, so they are only ever set as text.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const switches = data.switches.map(([name, guid, x, y, cluster], id) => ({ id, name, guid, x, y, cluster }));
const cables = data.cables.map(([a, b, portA, portB, out, back]) => ({
  a: switches[a], b: switches[b], portA, portB, out, back, value: Math.max(out, back),
}));
const highest = cables.reduce((most, cable) => Math.max(most, cable.value), 0);
const radius = Math.min(7, Math.max(1.2, data.spacing / 3));
const picture = byId("picture");
picture.setAttribute("viewBox", `0 0 ${data.width} ${data.height}`);

function draw(parent, tag, attributes, tip) {
  const shape = parent.appendChild(document.createElementNS(picture.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  if (tip) draw(shape, "title", {}).textContent = tip;
  return shape;
}

function write(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

// From pale blue through orange to dark red, darker all the way, so that it also reads without colour.
function colour(value) {
  if (highest === 0) return "#8fa3bf";
  const stops = [[190, 214, 236], [120, 175, 190], [235, 150, 50], [150, 10, 35]];
  const position = Math.min(2.999, Math.max(0, (3 * value) / highest));
  const [low, high] = stops.slice(Math.floor(position));
  return `rgb(${low.map((part, i) => Math.round(part + (high[i] - part) * (position % 1)))})`;
}

// On a grid, a link that skips switches is bent, or it would hide the links under it.
function path(a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const length = Math.hypot(dx, dy);
  const bend = data.grid && length > 1.5 * data.spacing ? (0.7 * data.spacing) / length : 0;
  return `M${a.x} ${a.y}Q${a.x + dx / 2 + dy * bend} ${a.y + dy / 2 - dx * bend} ${b.x} ${b.y}`;
}

function clusterCentres() {
  const centres = [];
  for (const each of switches) {
    const centre = (centres[each.cluster] ??= { x: 0, y: 0, count: 0, name: `the set with ${each.name}` });
    centre.count += 1;
    centre.x += (each.x - centre.x) / centre.count;
    centre.y += (each.y - centre.y) / centre.count;
  }
  return centres;
}

// One line for all cables between the same two ends, coloured by the busiest, and the busiest lines on top.
function drawLinks() {
  const grouped = cables.length > (data.grid ? 100 : 1000) && switches.some((each) => each.cluster > 0);
  const centres = clusterCentres();
  const lines = new Map();
  for (const { a, b, value } of cables) {
    const apart = grouped && a.cluster !== b.cluster;
    const key = apart ? `c${[a.cluster, b.cluster].sort()}` : `s${[a.id, b.id].sort()}`;
    if (!lines.has(key)) lines.set(key, { a: apart ? centres[a.cluster] : a, b: apart ? centres[b.cluster] : b, value, count: 0 });
    const line = lines.get(key);
    line.count += 1;
    line.value = Math.max(line.value, value);
  }
  const width = lines.size > 1500 ? 0.5 : lines.size > 400 ? 1 : 1.6;
  for (const { a, b, value, count } of [...lines.values()].sort((one, other) => one.value - other.value)) {
    const tip = `${a.name} to ${b.name}: ${count} cable(s)${data.measure ? `, ${data.measure} up to ${value}` : ""}`;
    draw(picture, "path", { d: path(a, b), stroke: colour(value), "stroke-width": width * (1 + Math.log2(count) / 3), opacity: data.steps.length > 0 ? 0.45 : 1, class: "link" }, tip);
  }
  const legend = byId("legend");
  if (data.measure) legend.append(`${data.measure}: 0 `, Object.assign(document.createElement("span"), { className: "scale" }), ` ${highest}. `);
  legend.append(grouped ? "Cables between sets of switches are bundled; click a switch for its own." : "Click a switch for its ports.");
}

drawLinks();
const stepLayer = draw(picture, "g", {});
const chosenLayer = draw(picture, "g", {});
for (const each of switches) {
  draw(picture, "circle", { cx: each.x, cy: each.y, r: radius, class: "switch" }, `${each.name} (${each.guid})`).onclick = () => choose(each);
}

function choose(chosen) {
  const details = byId("details");
  chosenLayer.replaceChildren();
  details.replaceChildren();
  write(details, "h3", `${chosen.name} (${chosen.guid})`);
  const ports = data.hosts.filter((host) => host[2] === chosen.id).map(([name, , , port]) => [port, name]);
  for (const cable of cables) {
    const ends = [[cable.a, cable.portA, cable.b, cable.portB, cable.out], [cable.b, cable.portB, cable.a, cable.portA, cable.back]];
    for (const [, port, far, farPort, value] of ends.filter(([near]) => near === chosen)) {
      draw(chosenLayer, "path", { d: path(cable.a, cable.b), class: "chosen" });
      ports.push([port, `${far.name} port ${farPort}${data.measure ? `, ${data.measure} ${value}` : ""}`]);
    }
  }
  draw(chosenLayer, "circle", { cx: chosen.x, cy: chosen.y, r: radius + 6, class: "chosen" });
  const list = write(details, "ul", "");
  for (const [port, text] of ports.sort((one, other) => one[0] - other[0])) write(list, "li", `port ${port}: ${text}`);
}

function find() {
  const wanted = byId("find").value.trim().toLowerCase();
  const found = byId("found");
  found.replaceChildren();
  if (wanted === "") return;
  const matches = [...switches.map((each) => [each.name, each.guid, each.id]), ...data.hosts].filter(
    ([name, guids]) => name.toLowerCase().includes(wanted) || guids.includes(wanted.replace(/^0x/, "")),
  );
  for (const [name, , at] of matches.slice(0, 12)) write(found, "button", name).onclick = () => choose(switches[at]);
  write(found, "span", ` ${matches.length} found`);
  if (matches.length > 0) choose(switches[matches[0][2]]);
}

let step = 0;
function showStep(wanted) {
  step = (wanted + data.steps.length) % data.steps.length;
  stepLayer.replaceChildren();
  data.steps.forEach(([from, to], i) => {
    draw(stepLayer, "path", { d: path(switches[Math.min(from, to)], switches[Math.max(from, to)]), class: i === step ? "step current" : "step" });
  });
  const [, to, text] = data.steps[step];
  draw(stepLayer, "circle", { cx: switches[to].x, cy: switches[to].y, r: radius + 5, class: "step current" });
  byId("step").textContent = `${step + 1} of ${data.steps.length}: ${text}`;
}

byId("find").oninput = find;
if (data.steps.length > 0) {
  byId("back").onclick = () => showStep(step - 1);
  byId("forward").onclick = () => showStep(step + 1);
  showStep(0);
}
