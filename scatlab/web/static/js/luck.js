// Luck and skill: what moved the player's chance of winning, as three totals and as a chart, step by step.

import { Refused, Unreachable } from "./api.js";
import { rich, spoken } from "./cards.js";
import { button, el, fill, svg } from "./dom.js";

const CAUSES = { cards: "The cards", own_moves: "Your moves", other_moves: "Others’ moves" };
const MOST_HAND_LABELS = 8;
const SCALE_TOPS = [10, 20, 40, 60, 80, 100];
const ABOUT =
  "Here all the cards count as face up, so a move that was graded a mistake can turn out to have helped. " +
  "A move counts only if it differs from the Hint's.";

const percent = (chance) => `${chance.toFixed(1)}%`;

function signed(change) {
  const size = Math.abs(change).toFixed(1);
  if (size === "0.0") return size;
  return change > 0 ? `+${size}` : `−${size}`;
}

function totals(split) {
  const row = (label, figure, cause = null) =>
    el("div", { "data-cause": cause }, el("dt", {}, label), el("dd", {}, figure));
  return el(
    "dl",
    { class: "totals" },
    row("Your chance at the start", percent(split.start)),
    Object.entries(CAUSES).map(([cause, label]) => row(label, signed(split[cause]), cause)),
    row("Your chance at the end", percent(split.end)),
  );
}

/** The first and last step of each hand, counting steps from 1. */
function handSpans(steps) {
  const numbers = steps.map((step) => step.hand);
  return [...new Set(numbers)].map((hand) => ({
    hand,
    first: numbers.indexOf(hand) + 1,
    last: numbers.lastIndexOf(hand) + 1,
  }));
}

/** A staircase. Step n stands at x = n, and a chance of c per cent at y = top − c. */
function staircase({ start, steps }, top, marker) {
  const shaded = handSpans(steps).filter(({ hand }) => hand % 2 === 0);
  const band = ({ first, last }) => svg("rect", { x: first - 0.5, y: 0, width: last - first + 1, height: top });
  const treads = steps.map((step, place) => `H${place + 1}V${top - step.chance}`).join("");
  function riser({ kind, change, chance }, place) {
    if (kind === "cards" || !change) return null;
    return svg("path", { class: "riser", "data-cause": kind, d: `M${place + 1} ${top - chance}v${change}` });
  }
  const frame = { viewBox: `0 0 ${steps.length + 1} ${top}`, preserveAspectRatio: "none" };
  return svg(
    "svg",
    { ...frame, role: "img", "aria-label": "Your chance of winning, step by step" },
    shaded.map(band),
    svg("path", { class: "grid", d: [0, top / 2, top].map((y) => `M0 ${y}H${steps.length + 1}`).join("") }),
    marker,
    svg("path", { class: "stairs", d: `M0 ${top - start}${treads}h1` }),
    steps.map(riser),
  );
}

function handLabels(steps) {
  const spans = handSpans(steps);
  const every = Math.ceil(spans.length / MOST_HAND_LABELS);
  const labels = spans
    .filter((_, place) => place % every === 0)
    .map(({ hand, first, last }) => {
      const label = el("span", {}, `${hand}`);
      label.style.left = `${(100 * (first + last)) / 2 / (steps.length + 1)}%`;
      return label;
    });
  return el("div", { class: "hand-labels", "aria-hidden": "true" }, labels);
}

/** The chart, with a slider that picks a step to read about. It starts at the largest change. */
function chart(split) {
  const { steps } = split;
  const marker = svg("path", { class: "marker" });
  const highest = Math.max(split.start, ...steps.map((step) => step.chance));
  const top = SCALE_TOPS.find((chance) => chance >= highest);
  const picture = staircase(split, top, marker);
  const reading = el("p", { class: "reading" });
  const slider = el("input", { type: "range", min: 1, max: steps.length, "aria-label": "Step of the game" });

  function show(number) {
    slider.value = number; // the slider rounds it, and keeps it in range
    const { text, change, chance } = steps[slider.value - 1];
    const words = `${text} ${signed(change)} points, to ${percent(chance)}.`;
    marker.setAttribute("d", `M${slider.value} 0V${top}`);
    slider.ariaValueText = spoken(words);
    fill(reading, rich(words));
  }

  function pointAt({ clientX }) {
    const { left, width } = picture.getBoundingClientRect();
    show(((clientX - left) / width) * (steps.length + 1));
  }

  slider.oninput = () => show(slider.value);
  picture.onpointerdown = pointAt;
  picture.onpointermove = pointAt;
  const sizes = steps.map((step) => Math.abs(step.change));
  show(sizes.indexOf(Math.max(...sizes)) + 1);

  const scale = [top, top / 2, 0].map((chance) => el("span", {}, `${chance}%`));
  return [
    el(
      "div",
      { class: "chart" },
      el("div", { class: "scale", "aria-hidden": "true" }, scale),
      picture,
      el("span", { class: "axis-name", "aria-hidden": "true" }, "Hand"),
      handLabels(steps),
      slider,
    ),
    reading,
  ];
}

/** A section that fills itself in from `request()`. If that fails, the rest of the review stays. */
export function luckSection(request) {
  const heading = el("h3", { tabindex: -1 }, "Luck and skill");
  const body = el("div");

  async function load() {
    fill(body, el("p", { class: "aside" }, "Playing the cards out again…"));
    try {
      const split = await request();
      fill(body, totals(split), chart(split), el("p", { class: "aside" }, ABOUT));
    } catch (error) {
      if (!(error instanceof Refused || error instanceof Unreachable)) throw error;
      const cause = error instanceof Refused ? error.message : "The server did not answer.";
      fill(body, el("p", { role: "alert" }, `This part could not be worked out. ${cause}`), button("Try again", retry));
    }
  }

  function retry() {
    heading.focus();
    load();
  }

  load();
  return el("section", { class: "luck" }, heading, body);
}
