-- Replacement by string, table and function, and empty matches.
print(("hello world"):gsub("o", "0"))
print(("hello world"):gsub("o", "0", 1))
print(("hello"):gsub("l", "L", 0))
print(("hello world"):gsub("(%w+) (%w+)", "%2 %1 [%0] 100%%"))
print(("abc"):gsub("%w", "%1%1"))
print(("abc"):gsub("()", "%1"))
print(("abc"):gsub("", "-"))
print(("a  b"):gsub("%s*", "_"))
print(("aaa"):gsub("^a", "b"))
print(("abc"):gsub("$", "!"))
print(("abc"):gsub("b", 1.5))
print(("$a $b $c $d"):gsub("%$(%w)", { a = "A", b = false, c = 3 }))
print(("ab"):gsub("()%a", { "first" }))
print(("ab"):gsub(".", setmetatable({}, { __index = function(_, key) return key:upper() end })))
print(("a=1, b=2"):gsub("(%w)=(%w)", function(key, value) return if key == "a" then value .. key else nil end))
print(("ab cd"):gsub("%a+", function(word) return (word:gsub(".", "%0.")) end))
print(("a"):gsub(".", function() return "%1" end))

for _, replacement in { "%2", "%", "%x", { a = {} }, function() return true end, true } do
    print(pcall(string.gsub, "a", "(a)", replacement))
end

for _, case in { { "one two", "%a+" }, { "a,,b", "[^,]*" }, { "ab", "" }, { "ab", "()" }, { "^a^a", "^a" }, { "", "." } } do
    local matches = {}
    for match in string.gmatch(case[1], case[2]) do table.insert(matches, match) end
    print(#matches, table.concat(matches, "|"))
end
local step = ("k=v"):gmatch("(.)=(.)")
print(step())
print(select("#", step()), select("#", step()))
