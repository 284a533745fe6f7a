// The data that pagedata.go writes. Arrays of numbers are little-endian, in base64.

/**
 * @typedef {object} Data
 * @property {number} total rows in the whole map
 * @property {number} rows rows on this page
 * @property {string} [sample] the number of each in the whole map, from 0, if they are a sample
 * @property {IDs} [ids]
 * @property {Scatter[]} maps
 * @property {Label[]} labels
 * @property {number} colour the label to start with
 * @property {number} plain the colour of rows with no labels, as 0xRRGGBB
 * @property {number} pale that of the backdrop, and of rows that are not chosen
 *
 * @typedef {object} IDs
 * @property {string} heading the first line of an export
 * @property {string[]} values
 * @property {Record<number, string>} inert by row, the text to export where a spreadsheet would run the id
 *
 * @typedef {object} Scatter
 * @property {string} title
 * @property {number} dims
 * @property {[number, number][]} frame the ends of each axis
 * @property {Cloud} cloud
 * @property {Cloud} [backdrop]
 * @property {{rows: number[], ends: Cloud, opacity: number}} [joins] split rows, once for each other image, and those images
 * @property {string[]} [notes]
 * @property {Section[]} [facts]
 *
 * @typedef {object} Cloud
 * @property {string[]} axes the rows' places along each
 * @property {number} radius of a dot, as a share of the frame's side
 * @property {number} opacity of a dot on its own
 *
 * @typedef {object} Label
 * @property {string} name
 * @property {string[]} levels
 * @property {string} codes by row, an index into levels
 * @property {string} shades by level, an index into colours
 * @property {number[]} colours
 * @property {{name: string, rows: number, shade: number}[]} groups
 * @property {{at: number, text: string}[]} [ticks] shares of the way down a colour bar, if there is one
 *
 * @typedef {{heading: string, open: boolean, pairs?: [string, string][], lines?: string[]}} Section
 */

/** @type {Map<string, Uint8Array>} */
const decoded = new Map();

/** @param {string} base64 */
function bytes(base64) {
  let array = decoded.get(base64);
  if (!array) {
    const text = atob(base64);
    array = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) array[i] = text.charCodeAt(i);
    decoded.set(base64, array);
  }
  return array;
}

/** @param {string} base64 */
function floats(base64) {
  return new Float32Array(bytes(base64).buffer);
}

/**
 * Whole numbers take one byte each if they all fit, and otherwise four.
 * @param {string} base64
 * @param {number} count
 */
function integers(base64, count) {
  const array = bytes(base64);
  return array.length === count ? array : new Uint32Array(array.buffer);
}

/**
 * Returns a row's number in the whole map, from 1.
 * @param {Data} data
 * @param {number} row
 */
function rowNumber(data, row) {
  return 1 + (data.sample ? integers(data.sample, data.rows)[row] : row);
}

/**
 * Returns each row's index into its label's colours.
 * @param {Label | undefined} label
 * @param {number} rows
 */
function rowShades(label, rows) {
  const shades = new Uint8Array(rows);
  if (label) {
    const codes = integers(label.codes, rows), byLevel = bytes(label.shades);
    for (let i = 0; i < rows; i++) shades[i] = byLevel[codes[i]];
  }
  return shades;
}
