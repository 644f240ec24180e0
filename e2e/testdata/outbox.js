// Fedify delivers an activity to each inbox that is named after the port, in turn,
// and prints what came of it. Every connection goes to that port on loopback,
// without TLS, so it needs no network.
import dns from "node:dns/promises";
import net from "node:net";
import tls from "node:tls";
import { MemoryKvStore, createFederation, generateCryptoKeyPair } from "@fedify/fedify";
import { Follow } from "@fedify/vocab";
import { UndiciInstrumentation } from "@opentelemetry/instrumentation-undici";

const [port, ...inboxes] = process.argv.slice(1);
if (process.env.TRACE_FETCH) new UndiciInstrumentation().enable();

// Fedify delivers only to a name with a public address. This one is never dialled.
dns.lookup = async (host) => {
  if (host === "expired.test") throw Object.assign(new Error("no such name"), { code: "ENOTFOUND" });
  return [{ address: "3000::1", family: 6 }];
};

tls.connect = ({ host }) => {
  const socket = net.connect(Number(port), "127.0.0.1", () => socket.emit("secureConnect"));
  // Left to itself, fetch would wait five minutes.
  if (host === "hangs.test") socket.setTimeout(300, () => socket.destroy(new Error("no answer")));
  return socket;
};

const actor = new URL("https://social.test/users/canary-sender");
const { privateKey } = await generateCryptoKeyPair("RSASSA-PKCS1-v1_5");
const context = createFederation({ kv: new MemoryKvStore() }).createContext(actor, undefined);

for (const [i, inbox] of inboxes.entries()) {
  const recipient = { id: new URL(".", inbox), inboxId: new URL(inbox) };
  const activity = new Follow({ id: new URL(`${actor}/follows/${i}`), actor, object: recipient.id });
  const sending = context.sendActivity({ keyId: new URL("#main-key", actor), privateKey }, recipient, activity, { immediate: true });
  console.log(await sending.then(() => "sent", () => "failed"));
}
