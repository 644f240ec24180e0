// A Fedify inbox on loopback. It prints its port, and each activity whose
// signature holds. The only remote documents that it can load are the actors in
// the file that its argument names, so it needs no network.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { MemoryKvStore, createFederation } from "@fedify/fedify";
import { Activity, Person } from "@fedify/vocab";
import { getDocumentLoader } from "@fedify/vocab-runtime";

const publicKeys = JSON.parse(readFileSync(process.argv[2], "utf8")); // PEM, by actor
const builtIn = ["https://www.w3.org/ns/activitystreams", "https://w3id.org/security/v1"];

async function load(url) {
  if (builtIn.includes(url)) return getDocumentLoader()(url);
  const [id] = url.split("#");
  if (!(id in publicKeys)) throw new Error(`no such document: ${url}`);
  const publicKey = { id: `${id}#main-key`, owner: id, publicKeyPem: publicKeys[id] };
  const document = { "@context": builtIn, id, type: "Person", inbox: `${id}/inbox`, publicKey };
  return { contextUrl: null, documentUrl: url, document };
}

const federation = createFederation({
  kv: new MemoryKvStore(),
  documentLoaderFactory: () => load,
  authenticatedDocumentLoaderFactory: () => load,
});
federation
  .setActorDispatcher("/users/{identifier}", (context, name) => new Person({ id: context.getActorUri(name) }))
  .setKeyPairsDispatcher(() => []);
federation
  .setInboxListeners("/users/{identifier}/inbox", "/inbox")
  .on(Activity, (_, activity) => console.log(`verified ${activity.id}`));

let held = false;

const server = createServer(async (incoming, outgoing) => {
  const { method, headers, url } = incoming;
  const body = await buffer(incoming);
  // The first request that asks for it gets no answer, so that a test can act in mid-request.
  if (headers["x-hold"] && !held) {
    held = true;
    console.log("holding");
    return;
  }
  const request = new Request(`https://${headers.host}${url}`, { method, headers, body });
  const response = await federation.fetch(request, { contextData: undefined });
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
});
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
