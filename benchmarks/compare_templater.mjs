// For compare_templater.py: Templater's engine and Moment, with stand-ins for Obsidian's files.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const modules = path.resolve(process.argv[2], "node_modules");
const moment = createRequire(`${modules}/`)("moment/min/moment-with-locales.js");
const folder = `${modules}/@silentvoid13/rusty_engine`;
const engine = await import(`data:text/javascript;base64,${fs.readFileSync(`${folder}/rusty_engine.js`, "base64")}`);
await engine.default(fs.readFileSync(`${folder}/rusty_engine_bg.wasm`));
const renderer = new engine.Renderer(new engine.ParserConfig("<%", "%>", "\0", "*", "-", "_", "tR"));

const DAY = "YYYY-MM-DD";
const RealDate = Date;
const valid = (text, format) => {
  if (text && !moment(text, format).isValid()) throw new Error("invalid date");
  return moment(text, format);
};
const results = [];
moment.suppressDeprecationWarnings = true;
console.log = () => {};
for (const job of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const now = RealDate.parse(job.now);
  globalThis.Date = class extends RealDate {
    constructor(...parts) { super(...(parts.length ? parts : [now])); }
    static now() { return now; }
  };
  moment.locale("en");
  const made = (format = `${DAY} HH:mm`) => moment().format(format);
  const here = path.posix.parse(job.path);
  const tp = {
    date: {
      now: (format = DAY, by, ...from) =>
        valid(...from).add(typeof by === "number" ? moment.duration(by, "d") : moment.duration(by)).format(format),
      tomorrow: (format = DAY) => moment().add(1, "d").format(format),
      yesterday: (format = DAY) => moment().add(-1, "d").format(format),
      weekday: (format = DAY, day, ...from) => valid(...from).weekday(day).format(format),
    },
    file: {
      title: here.name, content: "", creation_date: made, last_modified_date: made,
      cursor: () => "", move: () => "", rename: () => "", exists: () => false, find_tfile: () => null,
      folder: (isWhole) => (isWhole ? here.dir : path.posix.basename(here.dir)),
      path: () => job.path,
      include: (link) => renderer.render_content(job.included[link.slice(2, -2)], tp),
    },
    frontmatter: {},
  };
  const app = { vault: { getAbstractFileByPath: () => null } };
  Object.assign(globalThis, { moment, app, window: globalThis });
  try {
    results.push(await renderer.render_content(job.source, tp));
  } catch {
    results.push(null);
  }
}
process.stdout.write(JSON.stringify(results));
