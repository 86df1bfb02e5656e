-- Slicing, searching for plain text, splitting and case.
local text = "abcde"
for start = -6, 6, 2 do
    local slices = {}
    for stop = -6, 6 do table.insert(slices, text:sub(start, stop)) end
    print(start, table.concat(slices, "|"), text:byte(start), text:find("", start))
end
print(text:len(), text:reverse(), text:rep(2), text:rep(0), text:rep(2, "ignored"), string.char(72, 105), string.char())
print(("MiXed 1 é"):upper(), ("MiXed 1 É"):lower(), #("a\0b"):upper())
print(("a.b.c"):find(".", 3, true))
print(("a+b"):find("+b", 1, true), ("abc"):find("abcd"), ("abc"):find("c", -1))

for _, case in { { "a,b,,c," }, { "" }, { ",", "," }, { "a--b---c", "--" }, { "abc", "" }, { "", "" }, { "a.b", "." }, { "ab", "abc" } } do
    local parts = string.split(case[1], case[2])
    print(#parts, table.concat(parts, "|"))
end
