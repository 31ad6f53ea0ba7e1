// Draws the table as the server describes it. Legal moves, scores and reasons all come with the state.

import { cardName, cardRow, cardSymbol, fullCard, rich, smallCard } from "./cards.js";
import { byId, classes, el, fill, plural, unseen } from "./dom.js";
import { placeOf, slide } from "./motion.js";
import { PLAYER, avatar, livesBadge, nameTag } from "./people.js";

// Places round a wide table's left half, as percentages, by the number of opponents. The right half mirrors them.
// prettier-ignore
const PLACES = [
  [[50, 12]],
  [[27, 13]],
  [[11, 42], [50, 12]],
  [[11, 46], [32, 12]],
  [[10, 54], [23, 16], [50, 12]],
  [[10, 60], [15, 24], [38, 12]],
  [[11, 68], [9, 40], [27, 13], [50, 12]],
  [[11, 69], [9, 42], [21, 14], [40.5, 12]],
];

export const seatElement = (seat) =>
  seat === PLAYER ? byId("own-seat").firstChild : byId("opponents").children[seat - 1];
export const handButtons = () => [...byId("hand").children];
export const handButton = (card) => handButtons().find((button) => button.dataset.card === card);
export const topOf = (pile) => byId(pile).querySelector(".stack").lastChild;

/** Such as "Took 9♠, threw 4♥", in parts that each stay on one line. */
function latestMove({ action, took, threw }) {
  const part = (text) => el("span", {}, rich(text), " ");
  if (action === "pat") return part("Stood pat");
  if (action !== "stock" && action !== "take") return null;
  const draw = took ? `Took ${cardSymbol(took)}` : "Drew";
  return threw ? [part(`${draw},`), part(`threw ${cardSymbol(threw)}`)] : part(draw);
}

/** An opponent's cards. Those that everyone saw them take are face up. */
function heldCards(cards) {
  const known = cards.filter(Boolean).map(cardName);
  const label = [plural(cards.length - known.length, "hidden card"), ...known].join(", ");
  const pictures = cards.map((card) => el("span", {}, smallCard(card)));
  return el("span", { class: "card-row", role: "img", "aria-label": label }, pictures);
}

/** `row` is the seat's row in the showdown, once the hands are shown. */
function namePlate(seat, row, { state, table, titles }) {
  const dealerMark = el("span", { class: "dealer", role: "img", "aria-label": "dealer", title: "Dealer" }, "D");
  return el(
    "div",
    { class: "plate" },
    avatar(seat),
    nameTag(state.names[seat]),
    seat !== PLAYER && el("span", { class: "title" }, titles[seat]),
    livesBadge((row ?? table.seats[seat]).lives, state.full_lives),
    table.dealer === seat && dealerMark,
    table.turn === seat && unseen("to move"),
  );
}

function drawSeat(seat, scene) {
  const { table, shown } = scene;
  const view = table.seats[seat];
  const row = shown?.find((row) => row.seat === seat);
  const looks = {
    class: classes("seat", table.turn === seat && "moving", !view.lives && "gone", row?.lost && "loser"),
  };
  const plate = namePlate(seat, row, scene);
  const flag = table.knocker === seat && el("span", { class: "knock-flag" }, "Knocked");
  if (seat === PLAYER) return el("div", looks, plate, flag);
  const cards = row ? cardRow(row.cards, row) : heldCards(view.cards);
  const latest = row ? el("b", {}, unseen("scores "), `${row.score}`) : latestMove(view);
  return el("li", looks, plate, view.cards.length > 0 && cards, el("p", { class: "latest" }, flag, latest));
}

function drawOpponents(scene) {
  const count = scene.table.seats.length - 1;
  const seats = Array.from({ length: count }, (_, place) => {
    const seat = drawSeat(place + 1, scene);
    const mirrored = count - 1 - place;
    const [x, y] = PLACES[count - 1][Math.min(place, mirrored)];
    seat.style.setProperty("--x", `${place > mirrored ? 100 - x : x}%`);
    seat.style.setProperty("--y", `${y}%`);
    return seat;
  });
  fill(byId("opponents"), seats);
  byId("opponents").dataset.count = count;
}

function drawStack(id, cards) {
  const pictures = cards.length ? cards.map(fullCard) : el("span", { class: "card empty" });
  fill(byId(id).querySelector(".stack"), pictures);
}

function drawPiles({ stock, pile }) {
  drawStack("stock", Array(Math.min(stock, 3)).fill(null));
  drawStack("take", pile);
  byId("stock").querySelector(".caption").textContent = `Stock · ${stock}`;
  byId("stock").ariaLabel = `Stock, ${plural(stock, "card")}: draw`;
  byId("take").ariaLabel = pile.length ? `Discards: take the ${cardName(pile.at(-1))}` : "Discards: empty";
}

/** A card keeps its button while it is held, so that it keeps the focus and can slide to its new place. */
function drawHand(own) {
  const cards = own ? [...own.cards, own.drawn].filter(Boolean) : [];
  const before = new Map(handButtons().map((button) => [button, placeOf(button)]));
  const buttons = cards.map(
    (card) => handButton(card) ?? el("button", { type: "button", "data-card": card }, fullCard(card)),
  );
  const focused = document.activeElement;
  const hasChanged = buttons.length !== before.size || buttons.some((button, place) => button !== handButtons()[place]);
  if (hasChanged) {
    fill(byId("hand"), buttons);
    if (buttons.includes(focused)) focused.focus();
  }
  for (const button of buttons) {
    const { card } = button.dataset;
    button.classList.toggle("drawn", card === own.drawn);
    button.ariaLabel = cardName(card) + (card === own.drawn ? ", just drawn" : "");
  }
  for (const button of buttons) slide(button, before.get(button));
}

/** `leaves` is what the player would score after throwing the picked card, if one is picked. */
function drawScore(own, leaves) {
  const show = (label, points, detail) =>
    fill(byId("score"), el("span", {}, label), " ", el("b", {}, `${points}`), " ", el("span", {}, detail));
  if (!own) fill(byId("score"));
  else if (leaves === undefined) show("Score", own.score, own.made_of);
  else show("Leaves", leaves, `(now ${own.score})`);
}

/** `scene` is the game's state, the table at one moment, the opponents' titles, and any hands `shown`. */
export function drawTable(scene) {
  const { state, table } = scene;
  byId("hand-number").textContent = `Hand ${table.number}`;
  drawOpponents(scene);
  fill(byId("own-seat"), drawSeat(PLAYER, scene));
  drawPiles(table);
  drawHand(table.own);
  drawScore(table.own);
  const isLastRound = table.knocker !== null && table.turn !== null;
  const knocker = table.knocker === PLAYER ? "You" : state.names[table.knocker];
  fill(byId("last-round"), isLastRound && [`${knocker} knocked `, el("b", {}, "Last round")]);
}

/** `choices` is null while it is not the player's move. What is not allowed stays tappable, so that it can say why. */
export function drawControls(state, choices, picked) {
  const allowed = (move) => Boolean(choices?.[move]) && !choices[move].why_not;
  const waiting = byId("table").dataset.waitingFor;
  const between = waiting === "next" || waiting === "nothing";
  const playing = !between && Boolean(byId("hand").firstChild);
  for (const move of ["stock", "take", "knock", "pat"]) byId(move).ariaDisabled = !allowed(move);
  byId("hint").ariaDisabled = !choices;
  byId("discard").ariaDisabled = !allowed(`throw ${picked}`);
  for (const button of handButtons()) {
    button.ariaPressed = button.dataset.card === picked;
    button.ariaDisabled = !allowed(`throw ${button.dataset.card}`);
  }
  for (const id of ["knock", "hint", "discard"]) byId(id).hidden = !playing;
  byId("pat").hidden = !playing || !state.setup.rules.pat;
  byId("result").hidden = !between;
  byId("standings").hidden = waiting !== "nothing";
  byId("next").hidden = waiting !== "next";
  byId("skip").hidden = !state.out || playing || waiting === "nothing";
  if (choices) drawScore(state.table.own, choices[`throw ${picked}`]?.leaves);
}
