// Runs one script, off the page's thread, so that the page can stop it by ending this worker.
"use strict";

// A script that prints without end must leave the page responsive enough to stop it.
const MAX_LINES = 2000;
const MAX_BYTES = 200_000;

onmessage = async ({ data: { module, flags, source } }) => {
    const [flagBytes, sourceBytes] = [flags, source].map((text) => new TextEncoder().encode(text));
    let memory, error = "", lines = 0, bytes = 0, isCut = false;
    const view = (address, length) => new Uint8Array(memory.buffer, address >>> 0, length >>> 0);
    const decode = (address, length) => new TextDecoder().decode(view(address, Math.min(length, MAX_BYTES)));
    const host = {
        read_input(address) {
            view(address, flagBytes.length).set(flagBytes);
            view(address + flagBytes.length, sourceBytes.length).set(sourceBytes);
        },
        write_output(address, length) {
            if (isCut) return;
            lines += 1;
            bytes += length;
            isCut = lines >= MAX_LINES || bytes >= MAX_BYTES;
            postMessage({ output: decode(address, length) + (isCut ? "[no more output is shown]\n" : "") });
        },
        write_error(address, length) {
            error = decode(address, length) + "\n";
        },
        now: () => (performance.timeOrigin + performance.now()) / 1000,
    };
    try {
        const { exports } = await WebAssembly.instantiate(module, { host });
        memory = exports.memory;
        exports.run(flagBytes.length, sourceBytes.length);
    } catch (failure) {
        error = `The playground failed: ${failure.message}\n`;
    }
    postMessage({ error });
};
