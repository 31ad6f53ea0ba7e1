// Chooses between the lobby and a game by the address, and rides out a server that goes away.

import * as api from "./api.js";
import { loadArt } from "./cards.js";
import { connectControls } from "./controls.js";
import { byId } from "./dom.js";
import { dropDoubledInput } from "./focus.js";
import { Game } from "./game.js";
import { drawLobby, forgetSeed } from "./lobby.js";
import { banner, withdrawBanner } from "./messages.js";
import { drawSavedGames } from "./saved.js";
import { closeSheet } from "./sheet.js";

const SERVER_IS_SLOW = "The server is slow to answer. Nothing is lost, and this page keeps trying.";
const SERVER_IS_AWAY =
  "The table's server is not answering. Nothing is lost: start scatlab play again, and this page will carry on.";

let game = null;
let options = null;
let dealing = false;
let reconnecting = false;
let routeRequests = 0; // of two that overlap, only the later is shown

function switchTo(screen) {
  game?.close();
  game = null;
  for (const id of ["lobby", "table"]) byId(id).hidden = id !== screen;
  byId("menu").hidden = screen !== "table";
  byId("hand-number").textContent = "";
  byId("help").hash = location.hash;
  scrollTo(0, 0);
}

function showGame(id, { state, steps }) {
  switchTo("table");
  game = new Game(id, state, options, { again, fail });
  game.open(steps);
}

async function removeGame(id) {
  try {
    const saved = await api.remove(id);
    const rows = byId("saved-games").children;
    const place = [...rows].findIndex((row) => row.dataset.id === id);
    drawSavedGames(saved, options, removeGame);
    // There is now room for another game.
    banner("");
    byId("setup-error").textContent = "";
    (rows[place] ?? rows[place - 1] ?? byId("setup-title")).focus({ preventScroll: true });
  } catch (error) {
    fail(error);
  }
}

function showLobby(saved) {
  const fromTable = game !== null;
  history.replaceState(null, "", "#new");
  switchTo("lobby");
  drawLobby(options, deal);
  drawSavedGames(saved, options, removeGame);
  if (fromTable) byId("setup-title").focus({ preventScroll: true });
}

/** Starts a game, or gives the server's reason for not doing so. */
async function deal(setup) {
  if (dealing) return;
  dealing = true;
  try {
    const started = await api.start(setup);
    banner("");
    forgetSeed();
    history.pushState(null, "", `#game=${started.id}`);
    showGame(started.id, started);
  } catch (error) {
    if (error instanceof api.Refused) return error.message;
    fail(error);
  } finally {
    dealing = false;
  }
}

async function again(setup) {
  const objection = await deal(setup);
  if (objection) await route("#new", objection);
}

async function fail(error) {
  closeSheet();
  if (error.status === 404) return route("#new", error.message);
  if (error instanceof api.Refused) return banner(error.message);
  if (!(error instanceof api.Unreachable)) throw error;
  if (reconnecting) return;
  reconnecting = true;
  banner(SERVER_IS_AWAY);
  await api.untilReachable();
  reconnecting = false;
  await route(location.hash);
}

function showDelay(isOverdue) {
  if (reconnecting) return;
  if (isOverdue) banner(SERVER_IS_SLOW);
  else withdrawBanner(SERVER_IS_SLOW);
  game?.showDelay(isOverdue);
}

/** Shows the screen for an address. With none, it takes up the game played last, unless that is over. */
async function route(address, message = "") {
  const request = ++routeRequests;
  let id = /^#game=(\w+)$/.exec(address)?.[1];
  try {
    options = await api.options();
    const saved = id ? null : await api.games();
    if (!address && saved.games[0]?.result === null) id = saved.games[0].id;
    const resumed = id && (await api.game(id));
    if (request !== routeRequests) return;
    banner(message);
    if (!id) return showLobby(saved);
    history.replaceState(null, "", `#game=${id}`);
    showGame(id, resumed);
  } catch (error) {
    if (!(error instanceof api.Refused)) await fail(error);
    else if (id) await route("#new", error.message);
    else banner(error.message);
  }
}

await loadArt();
api.onDelay(showDelay);
dropDoubledInput();
connectControls(() => game);
addEventListener("hashchange", () => route(location.hash));
await route(location.hash);
