// The form for a new game, built from the server's options. It keeps the player's choices for the next visit.

import { fullCard } from "./cards.js";
import { byId, fill } from "./dom.js";
import { rangeInWords, showFault } from "./fields.js";
import { OpponentFields } from "./lobby-opponents.js";
import { RuleFields } from "./lobby-rules.js";
import { draft, preference, remember } from "./preferences.js";

const form = byId("setup");
const nameField = byId("name");
const seedField = byId("seed");
const foldedPart = byId("more-rules");
const objection = byId("setup-error");

function seedFault(options) {
  const seed = seedField.value.trim();
  const high = BigInt(options.max_seed);
  if (/^\d*$/.test(seed) && BigInt(seed) <= high) return "";
  return `Enter a whole number ${rangeInWords({ low: 0, high })}, in digits only.`;
}

/** `deal(setup)` starts the game, or gives the server's objection. */
export function drawLobby(options, deal) {
  const kept = preference("setup") ?? {};
  fill(byId("fan"), ["AS", "KS", "QS"].map(fullCard));
  byId("model").textContent = options.model ? `The Hint plays by the model ${options.model}.` : "";
  nameField.value = kept.name ?? "";
  nameField.maxLength = options.max_name;
  seedField.value = draft.get("seed") ?? "";
  objection.textContent = "";
  const opponents = new OpponentFields(options, kept);
  const rules = new RuleFields(options.rules, kept.rules ?? {});

  function keepChoices() {
    remember("setup", { name: nameField.value, ...opponents.toKeep, rules: rules.toKeep });
    draft.set("seed", seedField.value);
    opponents.showNames();
  }

  function checkChoices() {
    const changes = rules.foldedChanges;
    byId("rules-changed").textContent = changes ? `(${changes} changed)` : "";
    rules.showFaults();
    showFault(seedField, seedFault(options));
  }

  function update() {
    keepChoices();
    checkChoices();
  }

  async function submit(event) {
    event.preventDefault();
    objection.textContent = "";
    update();
    const faulty = form.querySelector("[aria-invalid=true]");
    if (faulty) {
      foldedPart.open = true;
      faulty.focus({ preventScroll: true });
      faulty.scrollIntoView({ block: "center" });
      return;
    }
    const setup = { name: nameField.value, opponents: opponents.chosen, rules: rules.chosen, seed: seedField.value };
    objection.textContent = (await deal(setup)) ?? "";
  }

  checkChoices();
  if (seedField.value) foldedPart.open = true;
  // A message that came or went as a field lost the focus would move Deal from under the finger that is pressing it.
  form.oninput = () => (form.querySelector("[aria-invalid=true]") ? update() : keepChoices());
  byId("deal").onmousedown = (event) => event.preventDefault();
  form.onchange = update;
  form.onsubmit = submit;
  byId("reset-rules").onclick = () => {
    rules.reset();
    update();
  };
}

/** The seed of a running game is kept nowhere in the browser. */
export function forgetSeed() {
  seedField.value = "";
  draft.set("seed", "");
}
