--# heavy
-- Requests past the limits on results, strings and buffers fail before they allocate.
local function count(...) return select("#", ...) end
print(count(table.unpack({}, 1, 400000)), #{ string.byte(string.rep("x", 100000), 1, -1) })
print(pcall(table.unpack, {}, 1, 1000001))
print(pcall(table.unpack, {}, -2 ^ 31, 2 ^ 31 - 1))
print(pcall(string.byte, string.rep("x", 1000001), 1, -1))
print(pcall(utf8.codepoint, string.rep("x", 1000001), 1, -1))
print(count(coroutine.wrap(function() coroutine.yield(table.unpack({}, 1, 100000)) end)()))

print(pcall(string.rep, "x", 2 ^ 30 + 1))
print(pcall(string.rep, "abcd", 2 ^ 29))
print(#string.rep("", 1e6))
print(pcall(buffer.create, 2 ^ 30 + 1))
print(pcall(table.create, 2 ^ 30))
print(pcall(string.packsize, "c1073741824c1073741824"))

print(pcall(string.match, "a", string.rep("(", 33) .. "a" .. string.rep(")", 33)))
print(pcall(string.find, string.rep("a", 300), string.rep("a?", 300)))
print(string.find(string.rep("a", 300000) .. "b", "^a-b"))
