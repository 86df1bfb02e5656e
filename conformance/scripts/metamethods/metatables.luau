-- Getting, setting and protecting metatables, including those of the basic types.
local meta, subject = {}, {}
print(getmetatable(subject), setmetatable(subject, meta) == subject, getmetatable(subject) == meta)
print(getmetatable(table.clone(subject)) == meta, getmetatable(setmetatable(subject, nil)))

for _, guard in { "locked", false } do
    local locked = setmetatable({}, { __metatable = guard })
    print(getmetatable(locked), pcall(setmetatable, locked, nil))
    print(pcall(table.clone, locked))
end

local own = { __index = function(_, key) return key end }
print(setmetatable(own, own).anything)

print(getmetatable(1), getmetatable(nil), getmetatable(true), getmetatable(print), getmetatable(1i))
print(getmetatable(buffer.create(0)), getmetatable(coroutine.running()), type(getmetatable(vector.one)))

local strings = getmetatable("")
print(strings.__index == string)
function string.shout(text) return text:upper() .. "!" end
print(("late"):shout(), ("x").missing)
strings.__mod = function(format, value) return format:format(value) end
strings.__call = function(text, index) return text:sub(index, index) end
print("%03d" % 7, "7" % 4, ("abc")(2))
strings.__index = function(text, key) return string.byte(text, key) end
print(("abc")[2])
