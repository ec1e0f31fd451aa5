// Going back in time: a slider with a stop at each change, and a field for any day.

import { get } from "../api.js";
import { fill, h, set } from "../dom.js";
import { endOfDay } from "../days.js";
import { day, instant } from "../format.js";
import { attempt, iconButton } from "../widgets.js";

const SLIDING_MS = 200;

/** A time is `{asOf, date}`. Both are null for now, and `date` is set when a day was typed. */
export function timeControl(start, onMove) {
  let [time, moments] = [start, []];
  let sliding;

  const slider = h("input", { type: "range", "aria-label": "As of", oninput: () => stopAt(slider.valueAsNumber) });
  const date = h("input", { type: "date", min: "1000-01-01", max: "8999-12-31", "aria-label": "As of a day" });
  const earlier = iconButton("earlier", "Previous change", () => stopAt(position() - (time.date ? 0 : 1)));
  const later = iconButton("later", "Next change", () => stopAt(position() + 1));
  const shown = h("strong");

  /** The last stop that is not after the chosen time, or -1. The server's times are finer than a Date. */
  function position() {
    if (!time.asOf) return moments.length;
    const exact = moments.indexOf(time.asOf);
    const isPast = (moment) => Date.parse(moment) <= Date.parse(time.asOf);
    return exact >= 0 ? exact : moments.findLastIndex(isPast);
  }

  function paint() {
    const at = position();
    const label = time.date ? day(time.date) : time.asOf ? instant(time.asOf) : "Now";
    set(slider, { max: moments.length, disabled: !moments.length && !time.asOf, "aria-valuetext": label });
    slider.value = at;
    set(earlier, { "aria-disabled": at < (time.date ? 0 : 1) });
    set(later, { "aria-disabled": !time.asOf });
    fill(shown, label);
  }

  function moveTo(chosen) {
    time = chosen;
    if (!time.date) date.value = "";
    paint();
    clearTimeout(sliding);
    sliding = setTimeout(() => onMove(time), SLIDING_MS);
  }

  const stopAt = (index) => index >= 0 && moveTo({ asOf: moments[index] ?? null, date: null });

  date.value = time.date ?? "";
  date.addEventListener(
    "change",
    attempt(async () => {
      let [typed, asOf] = [];
      // A year is typed digit by digit, and may be finished while the server is asked.
      while (typed !== date.value) {
        typed = date.value;
        if (!date.validity.valid) return;
        asOf = await endOfDay(typed);
      }
      moveTo({ asOf, date: typed || null });
    }),
  );

  async function refresh() {
    const all = await get("moments");
    moments = all.filter((moment) => Date.parse(moment) <= Date.now());
    paint();
  }

  paint();
  return {
    element: h("div.as-of", h("strong", "As of"), earlier, slider, later, shown, date),
    moveTo: (asOf) => moveTo({ asOf, date: null }),
    refresh,
  };
}
