// The only script that may start in a view's frame, or in any that the view makes.
// So none of the view's code ever sees WebRTC, which no security policy covers.

for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(globalThis, name);

// The policy lets only a script that was added like this import modules.
const loader = new Blob([document.getElementById("loader")?.textContent ?? ""], { type: "text/javascript" });
document.head.append(Object.assign(document.createElement("script"), { type: "module", src: URL.createObjectURL(loader) }));
