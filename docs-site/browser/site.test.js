// The built site and its playground, in headless Chromium. It reads the site from ../book, or from $SITE.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import sirv from "sirv";
import which from "which";

const site = process.env.SITE ?? fileURLToPath(new URL("../book", import.meta.url));
assert(existsSync(join(site, "playground.wasm")), `${site} is not a site with the playground`);

const paths = readdirSync(site, { recursive: true })
    .filter((path) => path.endsWith(".html") && !["404.html", "print.html", "toc.html"].includes(path));

const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

// The site has to work below the root of a server.
const PREFIX = "/manual";

let server, browser, base;

before(async () => {
    const serve = sirv(site, { dev: true });
    server = createServer((request, response) => {
        if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
        request.url = request.url.slice(PREFIX.length);
        serve(request, response);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    base = `http://127.0.0.1:${server.address().port}${PREFIX}/`;
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which.sync("chromium") });
});

after(async () => {
    await browser?.close();
    server?.close();
});

// A tab that fails the test if a script of the site throws or a file is missing.
async function open(context, path, options) {
    const page = await browser.newPage(options);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("response", (response) => response.status() >= 400 && faults.push(response.url()));
    context.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    await page.goto(base + path);
    return page;
}

async function results(example) {
    const text = async (kind) => (await example.locator(`.result.${kind} code`).allTextContents()).join("");
    return { output: await text("output"), error: await text("error") };
}

async function start(example, source) {
    if (source) await example.locator("textarea").fill(source);
    await example.getByRole("button", { name: "Run" }).click();
}

async function run(example, source) {
    await start(example, source);
    await example.getByRole("status").filter({ hasText: /Finished|Failed/ }).waitFor();
    return results(example);
}

async function playground(context, options) {
    return (await open(context, "playground.html", options)).locator(".example");
}

test("every example gives in the browser what its page shows", async (context) => {
    const page = await open(context, "index.html");
    let count = 0;
    for (const path of paths) {
        await page.goto(base + path);
        for (const example of await page.locator(".example[data-flags]").all()) {
            const shown = await results(example);
            assert.deepEqual(await run(example), shown, `${path}:\n${await example.locator("textarea").inputValue()}`);
            count += 1;
        }
    }
    assert(count > 0);
});

test("an edit runs, flags are checkboxes, and Reset undoes both", async (context) => {
    const example = await playground(context, PHONE);
    const shown = await results(example);
    assert.deepEqual(await run(example, "print(none)"), { output: "nil\n", error: "" });
    await example.getByText("Flags").click();
    await example.getByLabel("LuwuNonePrimitive").check();
    assert.deepEqual(await run(example), { output: "none\n", error: "" });
    await example.getByRole("button", { name: "Reset" }).click();
    assert.equal(await example.getByLabel("LuwuNonePrimitive").isChecked(), false);
    assert.deepEqual(await run(example), shown);
});

test("keys edit the script and do not turn the page", async (context) => {
    const example = await playground(context);
    const area = example.locator("textarea");
    await area.fill("print()");
    await area.press("ArrowLeft");
    await area.pressSequentially("'s/?'");
    await area.press("Control+Enter");
    await example.getByText("Finished").waitFor();
    assert.equal((await results(example)).output, "s/?\n");
});

test("an endless loop can be stopped, even one that prints", async (context) => {
    const example = await playground(context);
    const loops = { "print('began') while true do end": "began", "while true do print(1) end": "no more output" };
    for (const [source, printed] of Object.entries(loops)) {
        await start(example, source);
        await example.locator(".result").getByText(printed).waitFor();
        const [worker] = example.page().workers().slice(-1);
        const closed = once(worker, "close");
        await example.getByRole("button", { name: "Stop" }).click();
        await closed;
        assert.equal((await run(example, "print(2)")).output, "2\n");
    }
});

test("output, errors and source are text, never HTML", async (context) => {
    const example = await playground(context);
    const markup = "<b id=injected>&amp;</b>";
    const expected = { output: `${markup}\n`, error: `${markup}\n` };
    assert.deepEqual(await run(example, `print("${markup}") error("${markup}", 0)`), expected);
    assert.equal(await example.page().locator("#injected").count(), 0);
});

test("deep recursion is a script's error, and the clock runs", async (context) => {
    const example = await playground(context);
    const recurse = (call) => run(example, `local function f() return 1 + ${call} end f()`);
    assert.equal((await recurse("f()")).error, "script:1: stack overflow\n");
    assert.equal((await recurse("string.gsub('a', '.', f)")).error, "C stack overflow\n");
    const { output } = await run(example, "repeat until os.clock() > 0.01 print(os.time())");
    assert(Math.abs(Number(output) - Date.now() / 1000) < 60, output);
});

test("search finds a function", async (context) => {
    const page = await open(context, "index.html");
    await page.locator("#mdbook-search-toggle").click();
    await page.locator("#mdbook-searchbar").pressSequentially("memcmp");
    await page.locator("#mdbook-searchresults a[href*='#buffer-memcmp']").waitFor();
});

test("the theme follows the system's", async (context) => {
    for (const colorScheme of ["light", "dark"]) {
        const page = await open(context, "index.html", { colorScheme });
        assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), colorScheme);
    }
});

test("every page fits a phone, and every link within the site leads somewhere", async (context) => {
    const page = await open(context, "index.html", PHONE);
    const [targets, links] = [new Set(), []];
    for (const path of paths) {
        await page.goto(base + path);
        const overflow = await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth);
        assert.equal(overflow, 0, `${path} is too wide`);
        const ids = await page.locator("[id]").evaluateAll((elements) => elements.map(({ id }) => `#${id}`));
        ["", ...ids].forEach((fragment) => targets.add(base + path + fragment));
        links.push(...(await page.locator("main a").evaluateAll((anchors) => anchors.map(({ href }) => href))));
    }
    assert.deepEqual(links.filter((link) => link.startsWith(new URL(base).origin) && !targets.has(link)), []);
});
