// The items, their answers and the user's corrections.

import { ask, base64, call } from "./api.js";

const LARGEST_PHOTO = 45e6; // bytes; in base64 it must fit the server's limit
const BATCH_BYTES = 20e6;
export const NONE = ""; // the correction "none of these"

export class Job {
  // An item has `text` or `file`, and `cells` under `columns`.
  constructor(kind, columns, items) {
    Object.assign(this, { kind, columns, items, setup: null, twins: [], round: 0 });
  }

  get names() {
    return this.setup.classes.map((each) => each.name);
  }

  correction(item) {
    return item.label === NONE || this.names.includes(item.label) ? item.label : undefined;
  }

  get examples() {
    return this.items.filter((item) => this.correction(item));
  }

  // Resolves when all are sorted, or when a later round takes over.
  async sort(classes, unknown, onProgress) {
    const round = ++this.round;
    this.setup = { classes, unknown };
    this.setup.examples = this.examples.map((item) => ({ item: { encoded: item.encoded }, label: item.label }));
    const setup = this.setup;
    const waiting = [...this.items].sort((a, b) => !a.encoded - !b.encoded);
    onProgress(0);
    while (waiting.length && round === this.round) {
      const batch = waiting.splice(0, this.batchSize(waiting));
      const items = await Promise.all(batch.map((item) => this.content(item)));
      const found = await ask(`${this.kind}/classify`, { ...setup, items, keep: true, thumbnails: true });
      found.results.forEach(({ encoded, thumbnail, ...answer }, place) => {
        const item = batch[place];
        item.encoded = encoded;
        item.thumbnail ??= thumbnail;
        if (item.file?.size > LARGEST_PHOTO) answer.error = "the file is larger than 45 MB";
        if (round === this.round) Object.assign(item, { answer, round });
      });
      this.twins = found.twins;
      if (round === this.round) onProgress(this.items.length - waiting.length);
    }
  }

  stop() {
    this.round++;
  }

  batchSize(waiting) {
    const known = Boolean(waiting[0].encoded);
    const most = this.kind === "text" ? (known ? 64 : 24) : known ? 500 : 8;
    let bytes = 0;
    const end = waiting.slice(0, most).findIndex((item) => {
      bytes += item.encoded?.length ?? item.file?.size ?? item.text.length;
      return Boolean(item.encoded) !== known || bytes > BATCH_BYTES;
    });
    return end < 0 ? most : Math.max(1, end);
  }

  async content(item) {
    if (item.encoded) return { encoded: item.encoded };
    return item.file ? (item.file.size > LARGEST_PHOTO ? "" : base64(item.file)) : item.text;
  }

  async explain(item, heatMap = false) {
    const content = heatMap ? await base64(item.file) : await this.content(item);
    return ask(`${this.kind}/explain`, { ...this.setup, item: content, heat_map: heatMap });
  }

  async results() {
    const answers = this.items.map((item) => {
      const label = this.correction(item);
      if (label === undefined) return { ...item.answer, corrected: false };
      return { ...item.answer, prediction: label, score: null, status: label ? "seen" : "unknown", corrected: true };
    });
    const rows = this.items.map((item) => item.cells);
    return (await call("results", { columns: this.columns, rows, answers })).blob();
  }

  async classifier() {
    return (await call(`${this.kind}/classifier`, this.setup)).blob();
  }
}
