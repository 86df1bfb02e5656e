-- `pcall` passes everything through and leaves the caller's state intact.
print(pcall(function(...) return select("#", ...), ... end, 1, nil, nil))
print(pcall(function() end))
print(pcall(nil))
print(pcall(5))
print(pcall(pcall))
print(pcall(pcall, pcall, error, "deep"))
print(select("#", pcall(error)), (pcall(error)))

local a, b, c, d = pcall(error, "two results")
print(a, b, c, d)

print(pcall(function()
    local _, inner = pcall(error, "inner")
    error(inner .. ", rethrown", 0)
end))

-- Errors cross host functions that called back into the script.
print(pcall(table.sort, { 2, 1 }, function() error("from a comparator") end))
print(pcall(string.gsub, "a", ".", function() error("from a replacement") end))
print(string.gsub("ab", ".", function(char) return select(2, pcall(error, char:upper())) end))

-- Nothing leaks: this catches more errors than any nesting limit allows.
local throwing = setmetatable({}, { __index = function() error("again", 0) end })
local caught = 0
for _ = 1, 300 do
    if not pcall(function() return throwing.key end) then caught += 1 end
    if not pcall(string.gsub, "a", ".", error) then caught += 1 end
end
print(caught, coroutine.isyieldable())
