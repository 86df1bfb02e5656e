-- Malformed statements: the text and line of the first error.
for _, source in {
    "x", "x + 1", "1", "x.y", "x, y", "f() = 1", "(x) = 1", "x, f() = 1, 2", "x, y += 1", "x =", "x == 1", ";", "x = 1;;",
    "local", "local 1", "local x,", "local x =", "local x.y = 1", "local end", "local x <const> = 1",
    "local function", "local function a.b() end", "function", "function f", "function f(", "function f(a,) end",
    "function f(1) end", "function f(..., a) end", "function a:b.c() end", "function a[1]() end",
    "if x", "if x then", "if x do end", "if x then else else end", "if x then elseif end", "if x = 1 then end",
    "while x", "while x then end", "repeat", "repeat until", "do", "end", "until x", "else",
    "for", "for i do end", "for i = 1 do end", "for i = 1, 2, 3, 4 do end", "for a, b = 1, 2 do end", "for a in do end",
    "break", "continue", "while x do local f = function() break end end", "while x do break f() end",
    "return 1 f()", "return return", "return 1,", "goto done", "::label::", "x++", "x != 1",
    "function f() return ... end",
    "repeat\nif x then continue end\nlocal y = 1\nuntil y",
    "local a = f\n(g)()",
    "function f()\n\nlocal x = 1\n",
    "if a then\n    if b then\n        f()\nend\n",
    "for i = 1, 2 do\nf()\nuntil x",
    "@unknown function f() end", "@native @native function f() end", "@native local x = 1", "@native x = 1",
    "@ function f() end", "@[] function f() end", "@[deprecated(x)] function f() end",
} do
    local chunk, message = loadstring(source, "=input")
    print((string.gsub(source, "\n", "\\n")), if chunk then "accepted" else message)
end
