// What a search finds: text as it is on the screen, and `name = value` however that is spelt.

/**
 * @typedef {[name: string, value: string][]} Values
 * @typedef {{text: string, values: Set<string>}} Searchable
 */

/** A name, a sign and a value; or else a phrase in quotes, or a word. */
const TERM = /(`[^`]*`|[^\s"=:<>!`]+)\s*(==?|:)\s*(`[^`]*`|"[^"]*"|[^\s"=]+)|"([^"]*)"?|[^\s"]+/g;

/** @param {string} text */
const folded = (text) => text.normalize("NFC").toLowerCase().replace(/\s+/g, " ");

/**
 * @param {string} name
 * @param {string} value
 */
function valueKey(name, value) {
  const [bareName, bare] = [name, value].map((text) => folded(text).replace(/^[`"]|,$|[`"]$/g, ""));
  return `${bareName}\n${/^\d[\d_,']*$/.test(bare) ? BigInt(bare.replace(/\D/g, "")) : bare}`;
}

/**
 * @param {string[]} texts
 * @param {Values} values
 * @returns {Searchable}
 */
function searchableOf(texts, values) {
  return { text: texts.map(folded).join("\n"), values: new Set(values.map((pair) => valueKey(...pair))) };
}

/**
 * Whether the term stands in the text, and not only as the start of a longer word or number.
 * @param {string} text
 * @param {string} term
 */
function standsWhole(text, term) {
  const after = text.split(term).slice(1);
  return after.some((rest) => !/^[\p{L}\p{N}_-]/u.test(rest));
}

/**
 * @param {string} typed
 * @returns {(searchable: Searchable) => boolean} whether it has every term
 */
function searchFor(typed) {
  const terms = [...folded(typed).matchAll(TERM)];
  return ({ text, values }) =>
    terms.every(([whole, name, , value, phrase]) =>
      name === undefined
        ? text.includes(phrase ?? whole)
        : values.has(valueKey(name, value)) || standsWhole(text, whole),
    );
}
