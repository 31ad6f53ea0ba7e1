// Tells the player what they are to do next.

import { handButton } from "./board.js";
import { cardName, cardSymbol } from "./cards.js";
import { byId } from "./dom.js";
import { offerFocus } from "./focus.js";
import { announce, prompt } from "./messages.js";

const alternatives = new Intl.ListFormat("en", { type: "disjunction" });

/** Such as "Your turn: draw, take the 9♠, or knock." */
function waysToStartTurn({ choices, table }) {
  const wordings = {
    stock: "draw",
    take: `take the ${cardSymbol(table.pile.at(-1))}`,
    knock: "knock",
    pat: "stand pat",
  };
  const allowed = Object.keys(wordings).filter((move) => choices[move]?.why_not === null);
  const turn = table.knocker === null ? "Your turn" : "Your last turn";
  return `${turn}: ${alternatives.format(allowed.map((move) => wordings[move]))}.`;
}

export function invite(state) {
  const { showdown, outcome, table } = state;
  if (showdown) {
    prompt(showdown.summary);
    offerFocus(byId(outcome ? "standings" : "next"));
  } else if (table.own.drawn) {
    prompt("Pick a card to discard.");
    announce("Pick a card to discard.");
    offerFocus(handButton(table.own.drawn));
  } else {
    const ways = waysToStartTurn(state);
    prompt(ways);
    announce(`You hold ${table.own.cards.map(cardName).join(", ")}: ${table.own.score}. ${ways}`);
  }
}
