// Loaded ahead of server-everything, which would listen on every interface. This
// binds it to a free port of the loopback, and prints its URL.
import { Server } from "node:http";

/** @type {(this: Server, port: number, host: string, ready: () => void) => Server} */
const listen = Server.prototype.listen;

Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
};
