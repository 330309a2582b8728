// An NLK bot; see ../../protocol.md. Run `npm install`, then `node bot.mjs [HOST:PORT] [GAMES]`.
import net from "node:net";
import { decode, encode } from "@msgpack/msgpack";

/** @typedef {Record<string, any>} Message */

/**
 * Replace this: return one of `legal`. Its cards come lowest first, and a suit ends each one.
 * @param {{legal: string[], view: Message}} turn
 */
function choose({ legal, view }) {
  if (view.phase === 1) return legal[0];
  const plain = legal.find((move) => move.includes(" ") && !move.endsWith(view.trump));
  if (plain) return plain;
  return legal.includes("pass") ? "pass" : legal[0]; // Never throw in a trump.
}

/** @param {string} text */
function fail(text) {
  console.error(text);
  process.exit(1);
}

const { NLK_ADDRESS, NLK_TABLE, NLK_PASSWORD } = process.env;
const args = process.argv.slice(2);
const games = /^[1-9]\d*$/.test(args.at(-1) ?? "") ? Number(args.pop()) : Infinity;
const address = args.shift() || NLK_ADDRESS || "localhost:7000";
const [, ipv6, host, port] = address.match(/^(?:\[(.+)\]|([^:]+)):(\d+)$/) ?? [];
if (args.length || !port || Number(port) > 65535) fail("Usage: node bot.mjs [HOST:PORT] [GAMES]");

/** @type {net.Socket} */ let socket;
/** @type {string | undefined} */ let token; // With it, we keep our seat on a new connection.
/** @type {Message} */ let table; // The latest `table` message.
/** @type {Message | undefined} */ let previous; // The latest of any type on this connection.
/** @type {{id: string, seat?: number}} */ let game;
let hasLeft = false;
const counted = new Set(); // The ids of our finished games, since a replay may repeat one.

/** @param {Message} message */
function send(message) {
  const body = encode(message);
  const header = Buffer.alloc(4);
  header.writeUInt32BE(body.length);
  socket.write(Buffer.concat([header, body]));
}

/** @param {any} message */
function handle(message) {
  previous = message;
  if (message.type === "turn") send({ type: "move", turn: message.turn, move: choose(message) });
  if (message.type === "table") table = message;
  if (message.type === "error") {
    if (message.re === "join") fail(message.message); // The host would leave us connected, idle.
    console.error(message.message);
  }
  if (message.type === "welcome") token = message.token;
  for (const event of message.type === "events" ? message.events : []) {
    // A replayed game may be over, and we may sit elsewhere by now.
    if (event.type === "dealt") {
      game = { id: event.game, seat: message.replay ? message.seat : table.seat };
    }
    // We have no seat while we wait for the next game, and seat 0 is a seat.
    if (event.type === "ended" && game.seat != null && !counted.has(game.id)) {
      counted.add(game.id);
      console.log(`Game ${counted.size}: ${event.loser === game.seat ? "lost" : "survived"}.`);
      send({ type: counted.size < games ? "ready" : "leave" }); // Leaving frees the seat at once.
    }
  }
  if (message.type === "left") {
    hasLeft = true;
    socket.end();
  }
}

function connect() {
  let unread = Buffer.alloc(0);
  previous = undefined;
  socket = net.connect({ host: ipv6 ?? host, port: Number(port), noDelay: true });
  socket.on("data", (chunk) => {
    // TCP is a stream: a chunk may hold part of a frame, or several frames.
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4) {
      const end = 4 + unread.readUInt32BE(0);
      if (end > 4 + 2 ** 20) fail(`${address} is not an NLK host.`);
      if (unread.length < end) break;
      handle(decode(unread.subarray(4, end)));
      unread = unread.subarray(end);
    }
  });
  socket.on("error", (error) => {
    if (!previous) fail(`No connection to ${address}: ${error.message}`);
  });
  socket.on("close", () => {
    if (counted.size === games || hasLeft) return;
    if (!previous) fail("The host closed the connection.");
    // A host that hangs up on purpose says why in an error.
    if (previous?.type !== "error") setTimeout(connect, 1000);
    else if (!table || games !== Infinity) process.exit(1);
  });
  const password = NLK_PASSWORD;
  send({ type: "hello", protocol: 1, name: "JavaScript", bot: true, token, password });
  send({ type: "join", table: NLK_TABLE || "main" });
  send({ type: "ready" });
}

connect();
