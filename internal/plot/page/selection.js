// The count of the chosen rows, and their export.

/**
 * @param {Data} data
 * @param {Uint8Array | undefined} chosen
 * @param {number} count
 */
function showSelection(data, chosen, count) {
  byId("selection").hidden = !chosen;
  if (!chosen) return;
  const caveat = data.sample ? `, from the sample only: not from all ${commas(data.total)}` : "";
  byId("count").textContent = `${commas(count)} ${count === 1 ? "row" : "rows"} selected${caveat}`;
  const button = /** @type {HTMLButtonElement} */ (byId("export"));
  button.textContent = data.ids ? "Export ids" : "Export row numbers";
  button.disabled = count === 0;
  button.onclick = () => download(data.sample ? "selection-from-sample.csv" : "selection.csv", selectionCSV(data, chosen));
}

/**
 * @param {Data} data
 * @param {Uint8Array} chosen
 */
function selectionCSV(data, chosen) {
  const { ids } = data, lines = [ids ? csvCell(ids.heading) : "row"];
  for (let row = 0; row < chosen.length; row++) {
    if (chosen[row]) lines.push(ids ? csvCell(ids.inert[row] ?? ids.values[row]) : String(rowNumber(data, row)));
  }
  return lines.join("\n") + "\n";
}

/**
 * Quotes text that any spreadsheet might split, trim or skip.
 * @param {string} text
 */
function csvCell(text) {
  return /^$|[\s",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const link = element("a", "");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
