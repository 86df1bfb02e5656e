-- Any value can be thrown; a string gets the position of the level it names.
print(pcall(error))
print(pcall(error, nil))
print(pcall(error, "no caller with a line"))
print(pcall(function() error("here") end))
print(pcall(function() error("bare", 0) end))
print(pcall(function() error(42) end))
print(type(select(2, pcall(function() error(42, 0) end))))
print(pcall(function() error(false) end))
print(pcall(function() error(7i) end))
local object = { code = 404 }
print(select(2, pcall(function() error(object, 2) end)) == object)

local calls = {}
function calls.inner(level)
    error("level " .. level, level)
end
function calls.middle(level)
    calls.inner(level)
end
function calls.outer(level)
    return calls.middle(level)
end
for level = -1, 6 do
    print(pcall(calls.outer, level))
end

print(pcall(function() assert(false) end))
print(pcall(function() assert(nil, "custom") end))
print(pcall(function() assert(false, 12) end))
print(pcall(function() assert(false, object) end))
print(pcall(function() assert() end))
print(assert(1, "unused", nil, 4))

local strict = setmetatable({}, { __index = function(_, key) error(`no {key}`, 2) end })
print(pcall(function()
    return strict.colour
end))
