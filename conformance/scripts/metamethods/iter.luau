-- `__iter` supplies the iterator triple.
local function iterable(handler) return setmetatable({ "raw" }, { __iter = handler }) end
local function walk(subject)
    for a, b, c in subject do print(a, b, c) end
end

walk(iterable(function() return ipairs({ "a", "b" }) end))
walk(iterable(function(self) return next, self end))
walk(iterable(pairs))
walk(iterable(function()
    return function(limit, previous)
        if previous < limit then return previous + 1, "second", "third" end
    end, 12, 10
end))
walk(iterable(function() return string.gmatch("k=v", "(.)=(.)") end))

local both = setmetatable({}, {
    __iter = function() return next, { "__iter wins" } end,
    __call = function() error("unused") end,
})
walk(both)
for _, value in pairs(iterable(error)) do print(value) end

print(pcall(walk, iterable(function() end)))
print(pcall(walk, iterable(function() return 5 end)))
print(pcall(walk, iterable(function() return { "a table" } end)))
print(pcall(walk, iterable(function() error("from __iter") end)))
print(pcall(walk, iterable("not callable")))
