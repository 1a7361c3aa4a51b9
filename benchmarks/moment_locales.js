// Print `periods/locales.json`: what each of Moment's locales writes, found by asking it.
//
//     node benchmarks/moment_locales.js SOMEWHERE/node_modules/moment...
//
// A locale is taken from the first copy that has it. The table is from 2.30.1, and then 2.31.0,
// which adds two locales and respells a few names that vaults already have.

const copies = process.argv.slice(2).map((one) => require(require("path").resolve(one, "min/moment-with-locales")));
const momentWith = (name) => copies.find((moment) => moment.locales().includes(name));

const AFTER_A_DAY = String.raw`D[oD]?(\[[^\[\]]*\]|\s)+MMMM?`;
const PROBES = ["D T", "DD. T", "T D", "-T-", "[в] T", "[у] T", "[x] T", "[წინა] T", "T HH:mm"];
// The formats in which a name takes another form, where a locale decides that in code.
const IN_CODE = {
  el: { MMMM: ["D.*MMMM"] },
  pl: { MMMM: ["D MMMM"] },
  uk: { dddd: [String.raw`\[[ВвУу]\] ?dddd`, String.raw`\] ?dddd`] },
  es: { MMM: ["-MMM-"] },
  fy: { MMM: ["-MMM-"] },
  nl: { MMM: ["-MMM-"] },
};
const NAMES = { MMMM: "months", MMM: "monthsShort", dddd: "weekdays", ddd: "weekdaysShort", dd: "weekdaysMin" };
const COUNTED = { DDD: [1, 100], D: [1, 31], M: [1, 12], Q: [1, 4], w: [1, 53], d: [0, 6] };

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

function names(name, data, token) {
  const days = token[0] === "M" ? range(0, 11).map((n) => [2024, n, 1]) : range(1, 7).map((n) => [2024, 0, n]);
  const inFormat = (format) => days.map((day) => data[NAMES[token]](momentWith(name)(day), format)).join("|");
  const table = data[`_${NAMES[token]}`];
  const rules = table?.format ? [table.isFormat?.source ?? AFTER_A_DAY] : IN_CODE[name.split("-")[0]]?.[token];
  const forms = (rules ?? []).map((rule) => [
    rule,
    inFormat(PROBES.map((probe) => probe.replace("T", token)).findLast((probe) => RegExp(rule).test(probe))),
  ]);
  return Object.fromEntries([...forms, ["", inFormat(token)]]);
}

// Each spelling with the numbers that take it. The commonest comes last, and stands for the rest.
function ordinals(data, symbol, [first, last]) {
  const numbers = {};
  for (const n of range(first, last)) (numbers[`${data.ordinal(n, symbol)}`.replace(n, "#")] ??= []).push(n);
  const spellings = Object.entries(numbers).sort((a, b) => a[1].length - b[1].length);
  spellings.at(-1)[1] = [];
  return Object.fromEntries(spellings);
}

// Each word with the minute of the day at which it starts.
function periods(data, isLower) {
  const words = range(0, 1439).map((n) => data.meridiem(Math.floor(n / 60), n % 60, isLower));
  return words.map((word, n) => [n, word]).filter(([n, word]) => word !== words[n - 1]);
}

function describe(name) {
  const data = momentWith(name).localeData(name);
  const { dow, doy } = data._week;
  const isUsual = (symbol) =>
    range(...COUNTED[symbol]).every((n) => `${data.ordinal(n, symbol)}` === `${data.ordinal(n, "DDD")}`);
  const symbols = Object.keys(COUNTED).filter((symbol) => symbol === "DDD" || symbol === "d" || !isUsual(symbol));
  return {
    week: [(dow + 6) % 7, 7 + dow - doy],
    ...Object.fromEntries(Object.keys(NAMES).map((token) => [token, names(name, data, token)])),
    ordinals: Object.fromEntries(symbols.map((symbol) => [symbol, ordinals(data, symbol, COUNTED[symbol])])),
    A: periods(data, false),
    a: periods(data, true),
    formats: "LT LTS L LL LLL LLLL l ll lll llll".split(" ").map((key) => data.longDateFormat(key)).join("|"),
    zero: data.postformat("0"),
    comma: data.postformat(","),
  };
}

const real = [...new Set(copies.flatMap((moment) => moment.locales()))].filter((name) => name !== "x-pseudo").sort();
console.log(`{\n${real.map((name) => `"${name}":${JSON.stringify(describe(name))}`).join(",\n")}\n}`);
