// Highlights Luwu, which mdBook's copy of highlight.js does not know.
"use strict";

hljs.registerLanguage("luwu", () => ({
    keywords: {
        keyword: "and break const continue do else elseif end export for function if in local not or repeat return " +
            "then until while",
        literal: "false nil none true",
        built_in: "bit32 buffer coroutine debug integer math os print string table utf8 vector",
        type: "any boolean never number thread",
    },
    contains: [
        hljs.COMMENT(/--\[=*\[/, /\]=*\]/),
        hljs.COMMENT(/--/, /$/),
        hljs.APOS_STRING_MODE,
        hljs.QUOTE_STRING_MODE,
        { className: "string", begin: /\[=*\[/, end: /\]=*\]/ },
        {
            className: "string",
            begin: /`/,
            end: /`/,
            contains: [hljs.BACKSLASH_ESCAPE, { className: "subst", begin: /\{/, end: /\}/ }],
        },
        { className: "number", begin: /\b\d\w*(\.\d\w*)?/ },
    ],
}));

function highlightLuwu(code, text) {
    code.textContent = text;
    code.className = "language-luwu";
    hljs.highlightBlock(code);
}

for (const code of document.querySelectorAll("code.language-luwu")) {
    highlightLuwu(code, code.textContent);
}
