// Makes each script example editable and runnable. What a script prints only ever becomes a text node.
"use strict";

(() => {
    if (!luwuSettings.hasPlayground) return;

    let compiled;

    // It is fetched at the first Run, and again after a failure.
    async function loadModule() {
        if (location.protocol === "file:") throw new Error("the site has to be served over HTTP");
        if (!compiled) {
            const response = await fetch(`${path_to_root}playground.wasm`);
            if (!response.ok) throw new Error(`the server answered ${response.status}`);
            compiled = await WebAssembly.compile(await response.arrayBuffer());
        }
        return compiled;
    }

    function element(tag, properties, ...children) {
        const created = Object.assign(document.createElement(tag), properties);
        created.append(...children);
        return created;
    }

    // A transparent text area lies over the highlighted code, which follows it.
    function createEditor(code, run) {
        const area = element("textarea", { spellcheck: false, wrap: "off", ariaLabel: "Script", rows: 1 });
        area.setAttribute("autocapitalize", "off");
        area.setAttribute("autocorrect", "off");
        area.defaultValue = code.textContent.replace(/\n$/, "");
        area.addEventListener("input", () => {
            highlightLuwu(code, `${area.value}\n`);
            area.scrollTo(0, 0);
        });
        area.addEventListener("keydown", (event) => {
            // mdBook turns the page on an arrow key.
            event.stopPropagation();
            if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
                event.preventDefault();
                run();
            }
        });
        const editor = element("div", { className: "editor" });
        code.parentElement.replaceWith(editor);
        editor.append(element("div", {}, element("pre", { ariaHidden: "true" }, code), area));
        return area;
    }

    function createResult(label) {
        const code = element("code", { className: "hljs" });
        const caption = element("p", { className: "caption" }, label);
        const box = element("div", { className: `result ${label.toLowerCase()}` }, caption, element("pre", {}, code));
        return { box, code };
    }

    function enhance(example) {
        const declared = example.dataset.flags.split(",");
        const boxes = luwuSettings.flags.map((value) =>
            element("input", { type: "checkbox", value, defaultChecked: declared.includes(value) }));
        const flags = element("details", {}, element("summary", {}, "Flags"),
            ...boxes.map((box) => element("label", {}, box, box.value)));
        const runButton = element("button", { className: "run", onclick: () => (current ? finish("Stopped") : run()) });
        const resetButton = element("button", { onclick: reset }, "Reset");
        const status = element("span", { className: "status", role: "status" });
        const shown = [...example.querySelectorAll(".result")];
        const results = element("div", {}, ...shown);
        const area = createEditor(example.querySelector("code.language-luwu"), run);
        example.append(element("div", { className: "controls" }, runButton, resetButton, status, flags), results);

        // The run that is under way. It has a worker once the module has loaded.
        let current;
        finish("");

        function finish(message) {
            current?.worker?.terminate();
            current = undefined;
            runButton.textContent = "Run";
            status.textContent = message;
        }

        function reset() {
            finish("");
            area.value = area.defaultValue;
            area.dispatchEvent(new Event("input"));
            boxes.forEach((box) => (box.checked = box.defaultChecked));
            results.replaceChildren(...shown);
        }

        async function run() {
            finish("Running");
            const attempt = (current = {});
            runButton.textContent = "Stop";
            const output = createResult("Output");
            results.replaceChildren(output.box);
            const end = (message) => {
                if (current !== attempt) return;
                finish(message ? "Failed" : "Finished");
                if (!message) return;
                const error = createResult("Error");
                error.code.append(message);
                results.replaceChildren(...(output.code.hasChildNodes() ? [output.box] : []), error.box);
            };
            try {
                const module = await loadModule();
                if (current !== attempt) return;
                const worker = (attempt.worker = new Worker(`${path_to_root}worker.js`));
                worker.onerror = () => end("The playground's worker did not start.\n");
                worker.onmessage = ({ data }) => ("output" in data ? output.code.append(data.output) : end(data.error));
                const checked = boxes.filter((box) => box.checked).map((box) => box.value);
                worker.postMessage({ module, flags: checked.join(), source: area.value });
            } catch (failure) {
                end(`The playground did not load: ${failure.message}.\n`);
            }
        }
    }

    document.querySelectorAll(".example[data-flags]").forEach(enhance);
})();
