// The legend, whose lines isolate their groups.

/**
 * @param {Label | undefined} label
 * @param {Set<number>} isolated the shades of the groups to show, which clicks change; empty for all
 * @param {() => void} changed
 */
function showLegend(label, isolated, changed) {
  if (!label) return;
  const { groups, colours } = label;
  const mark = () => lines.forEach((line, i) => line.setAttribute("aria-pressed", String(isolated.has(groups[i].shade))));
  const lines = groups.map(({ name, rows, shade }) => {
    const swatch = element("span", "swatch");
    swatch.style.background = hex(colours[shade]);
    const line = element("button", "", swatch, element("span", "name", name), element("span", "faint", commas(rows)));
    line.title = name;
    line.onclick = () => {
      if (!isolated.delete(shade)) isolated.add(shade);
      mark();
      changed();
    };
    return line;
  });
  mark();
  const hint = lines.length > 1 ? element("p", "faint", "Click groups to show only those.") : "";
  byId("legend").replaceChildren(colourBar(label), ...lines, hint);
}

/** @param {Label} label whose last colour is for rows with no value, if it has a bar */
function colourBar({ ticks, colours }) {
  if (!ticks) return "";
  const bar = element("div", "bar");
  bar.style.background = `linear-gradient(to top, ${colours.slice(0, -1).map(hex).join()})`;
  for (const { at, text } of ticks) bar.appendChild(element("span", "", text)).style.top = `${100 * at}%`;
  return bar;
}
