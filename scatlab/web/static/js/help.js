// Fills in the How to play page: the example hands, and the Tips of the server's model.

import * as api from "./api.js";
import { cardRow, fullCard, loadArt, rich } from "./cards.js";
import { byId, el, fill } from "./dom.js";

byId("back").hash = location.hash;
await loadArt();
for (const example of document.querySelectorAll("[data-cards]")) {
  example.prepend(cardRow(example.dataset.cards.split(" "), { draw: fullCard }));
}
const { tips } = await api.options();
fill(
  byId("tips"),
  tips.map((tip) => el("li", {}, rich(tip))),
);
