// The front page's codes and list. It loads no WebAssembly, so it asks the directory
// itself, as docs/signalling.md describes. A game's page uses signal.Directory.
"use strict";

const element = (id) => document.getElementById(id);
const unreachable = "The arcade's server cannot be reached. Check that it is still running.";

// Resolves to the directory's answer, or to null if none comes.
const ask = (request) =>
  new Promise((resolve) => {
    const socket = new WebSocket(location.origin.replace("http", "ws") + "/rooms/arcade");
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", version: 2, ...request }));
    socket.onmessage = (message) => resolve(JSON.parse(message.data));
    socket.onclose = () => resolve(null);
    setTimeout(() => socket.close(), 15000);
  });

// Returns the page of a room, whose version is its game and variant, or null if this arcade lacks that game.
function pageOf({ roomCode, gameVersion = "" }) {
  const [game, variant = ""] = gameVersion.split("/");
  if (!element(game)?.matches(".card")) return null;
  return `/${game}/?${new URLSearchParams({ code: roomCode, variant })}`;
}

function explain(answer) {
  if (!answer) return unreachable;
  if (answer.type === "room") return "That room plays a game that this arcade lacks.";
  if (answer.code === "no_room") return answer.reason[0].toUpperCase() + answer.reason.slice(1) + ".";
  return "There have been too many tries. Wait a few seconds.";
}

element("join").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = element("code").value;
  const answer = await ask({ ask: "find", roomCode: typed.match(/[?&]code=([^&]*)/)?.[1] ?? typed }); // a pasted link works too
  const page = answer?.type === "room" && pageOf(answer);
  element("join-problem").textContent = page ? "" : explain(answer);
  if (page) location.assign(page);
});

// Players can write a title, so all goes in as text.
function rowOf(room) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const row = make("li");
  const seats = room.locked ? "match over" : `${room.players} of ${room.players + room.free} seats`;
  row.append(
    make("b", { textContent: room.title ?? room.roomCode }),
    make("span", { textContent: seats, className: "quiet" }),
    make("a", { textContent: room.free ? "Join" : "Watch", className: "button", href: pageOf(room) + (room.free ? "" : "&watch") }),
  );
  return row;
}

let pages = 1;
let shown = "";

async function list() {
  const rooms = [];
  let answer;
  for (let page = 0; page === 0 || (page < pages && answer?.next); page++) {
    answer = await ask({ ask: "list", query: { anyVersion: true, after: answer?.next } });
    rooms.push(...(answer?.rooms ?? []).filter(pageOf));
  }
  const none = "There are none now. Open a room, and tick “List this room publicly”.";
  element("rooms-note").textContent = rooms.length ? "" : answer?.type === "page" ? none : unreachable;
  element("more").hidden = !answer?.next;
  if (JSON.stringify(rooms) !== shown) element("rooms").replaceChildren(...rooms.map(rowOf)); // only then, as it takes the focus away
  shown = JSON.stringify(rooms);
}

element("more").addEventListener("click", () => {
  pages++;
  list();
});

(async () => {
  for (;;) {
    if (!document.hidden) await list();
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
})();
