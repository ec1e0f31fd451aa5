// Importing files and downloading exports.

import { download, get, may, session, upload } from "./api.js";
import { fill, h } from "./dom.js";
import { clipped, count, number } from "./format.js";
import { button, changed, checkbox, field, needs, select, toast } from "./widgets.js";

const PROBLEMS_SHOWN = 50;
const PREVIEWS_SHOWN = 5;
const DOWNLOAD_MS = 60_000;

/** Each namespace's latest reports. They outlast the view and a reload, and end with the tab. */
const reportsOf = (namespace) => JSON.parse(sessionStorage.getItem(`reports ${namespace}`)) ?? [];
const underWay = new Set();
let drawReports = () => {};

function keepReports(namespace, reports) {
  sessionStorage.setItem(`reports ${namespace}`, JSON.stringify(reports));
  drawReports();
}

addEventListener("beforeunload", (event) => underWay.size && event.preventDefault());

export function importer() {
  const [trust, dryRun] = [h("input"), h("input")];
  const reading = readingControls();
  const reports = h("ul.stack.reports", { "aria-live": "polite" });
  drawReports = () => {
    const [all, { namespace }] = [reportsOf(session.namespace), session];
    const clear = () => keepReports(namespace, []);
    const canClear = all.length > 0 && !all.some(({ id }) => underWay.has(id));
    fill(reports, all.map(reportItem), canClear && h("li", button("Clear", clear, { class: "quiet small" })));
  };
  drawReports();
  const input = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => bringIn([...input.files]),
  });

  async function bringIn(files) {
    // The reader may pick another namespace while these are on their way.
    const options = {
      namespace: session.namespace,
      trust: trust.checked,
      dry_run: dryRun.checked,
      ...reading.values(),
    };
    const { namespace } = options;
    const waiting = files.map(({ name }) => ({ id: crypto.getRandomValues(new Uint32Array(2)).join(), name }));
    input.value = "";
    for (const { id } of waiting) underWay.add(id);
    keepReports(namespace, [...waiting, ...reportsOf(namespace).filter(({ id }) => underWay.has(id))]);
    let failed = 0;
    for (const [index, file] of files.entries()) {
      const report = await upload("import", { ...options, name: file.name }, file).catch((error) => ({
        error,
        failed: 1,
      }));
      const { id } = waiting[index];
      failed += report.failed;
      underWay.delete(id);
      keepReports(
        namespace,
        reportsOf(namespace).map((each) => (each.id === id ? { ...each, ...outcome(report) } : each)),
      );
    }
    if (failed) toast(`The import met ${count(failed, "problem")}. Store has the report.`, "bad");
    else if (files.length && !options.dry_run) changed(`Imported ${count(files.length, "file")}.`);
  }

  const hover = (over) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", over && may("admin"));
    if (event.type === "drop" && may("admin")) bringIn([...event.dataTransfer.files]);
  };
  const zone = h(
    "div.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    button("Choose files", () => input.click(), needs("admin")),
    h(
      "p.muted.small",
      may("admin")
        ? "Or drop them here: text, Markdown, CSV, JSON, PDF, chat logs or an export."
        : "Importing needs a key with the role admin.",
    ),
    input,
  );
  const switches = h(
    "div.row",
    checkbox("Dry run", dryRun),
    checkbox("Trust: enforce the file's rules", trust),
  );
  const element = h("div.stack", zone, h("div", switches, reading.element), reports);
  return { element, refresh: reading.refresh };
}

/** For what the importer can't tell from a file. Its messages name these options. */
function readingControls() {
  const controls = {
    format: select([["", "Detect"]], ""),
    date_order: select(
      [
        ["", "Not given"],
        ["dmy", "Day first (dmy)"],
        ["mdy", "Month first (mdy)"],
      ],
      "",
    ),
    encoding: h("input", { placeholder: "Detect" }),
    text_column: h("input", { placeholder: "Detect" }),
    me: h("input", { placeholder: "Not given" }),
  };
  const labels = ["Format", "Date order", "Encoding", "Text column", "Your name in a chat (me)"];
  const fields = Object.values(controls).map((control, index) => field(labels[index], control));
  return {
    element: h("details", h("summary", "How to read the files"), h("div.halves", fields)),
    async refresh() {
      // The regions beside it report a failure, and detection still works.
      const formats = controls.format.length > 1 ? [] : await get("import/formats", { namespace: null }).catch(() => []);
      if (controls.format.length === 1) controls.format.append(...formats.map((name) => new Option(name)));
    },
    values: () =>
      Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim() || null])),
  };
}

function reportItem({ id, name, tone, summary, notes }) {
  if (underWay.has(id)) return h("li", h("p.muted", `Importing ${name}…`));
  return h(
    "li.notice",
    { class: tone ?? "warn" },
    h("strong", name),
    h("p", summary ?? "The page was closed before the report came. Import it again: nothing is stored twice."),
    notes?.map((note) => h("p.muted.small", note)),
  );
}

function outcome(report) {
  if (report.error) return { tone: "bad", summary: report.error.message };
  const formats = [...new Set(Object.values(report.files))].join(", ");
  const figures = [
    `${number(report.stored)} ${report.dry_run ? "would be stored" : "stored"}`,
    ...[
      [report.already_there, "already there"],
      [report.promoted, "promoted"],
      [report.learned, "learned from the work"],
      [report.rules_enforced, "enforced as rules"],
      [report.rules_judged, "judged as rules"],
      [report.rules_advice, "kept as advice"],
      [report.rules_not_enforced, "not enforced until trusted"],
      [report.redactions, "redacted"],
      [report.failed, "failed"],
    ]
      .filter(([size]) => size)
      .map(([size, what]) => `${number(size)} ${what}`),
  ];
  const problems = report.problems.slice(0, PROBLEMS_SHOWN);
  const notes = [
    ...(formats ? [`Read as ${formats}.`] : []),
    ...problems.map(({ line, message }) => (line ? `Line ${line}: ${message}` : message)),
    ...(report.failed > problems.length
      ? [`${number(report.failed - problems.length)} more problems are not listed.`]
      : []),
    ...Object.entries(report.skipped).map(([what, size]) => `Skipped ${what}: ${number(size)}`),
    ...report.warnings.slice(0, PROBLEMS_SHOWN),
    ...report.preview.slice(0, PREVIEWS_SHOWN).map(({ text }) => `“${clipped(text, 120)}”`),
  ];
  return { tone: report.failed ? "bad" : "good", summary: `${figures.join(", ")}.`, notes };
}

export function exporter() {
  const choice = (format, name, label, about) =>
    h(
      "div.with-action",
      h("div", h("strong", label), h("p.muted.small", about)),
      button("Download", () => save(format, name), { "aria-label": `Download ${label}` }),
    );
  return h(
    "div.stack",
    choice("jsonl", "memory.jsonl", "JSON Lines", "Lossless: history, links, goals and events."),
    choice("markdown", "MEMORY.md", "MEMORY.md", "What is true now, for people and agents to read."),
  );
}

async function save(format, name) {
  const href = URL.createObjectURL(await download("export", { format }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
