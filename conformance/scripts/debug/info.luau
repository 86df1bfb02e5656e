-- `debug.info` on functions, levels and other threads.
local module = {}
function module.field(a, b) end
function module:method(...) end
function global(a, ...) end
local function named() end
local assigned = function() end
for _, subject in { module.field, module.method, global, named, assigned, type, math.floor, coroutine.wrap(print) } do
    print(debug.info(subject, "nsla"))
end
print(debug.info(named, "f") == named, debug.info(1, "lsna"))
print(debug.info(0, "nsl"))
print(select("#", debug.info(50, "l")), select("#", debug.info(1, "")))

function module.stack()
    local names = {}
    for level = 1, 10 do
        local name, line = debug.info(level, "nl")
        if not name then break end
        table.insert(names, `{name}:{line}`)
    end
    return table.concat(names, " ")
end
print(pcall(module.stack))
print(setmetatable({}, { __index = module.stack }).key)
print((string.gsub("a", ".", module.stack)))

local thread = coroutine.create(function()
    coroutine.yield()
    error("stop")
end)
print(debug.info(thread, 0, "n"))
coroutine.resume(thread)
print(debug.info(thread, 0, "n"), debug.info(thread, 1, "l"), debug.info(thread, 2, "l"))
coroutine.resume(thread)
print(debug.info(thread, 0, "n"), debug.info(thread, 1, "l"))

print(pcall(debug.info, 1, "x"))
print(pcall(debug.info, 1, "ll"))
print(pcall(debug.info, -1, "l"))
print(pcall(debug.info, "1", "l"))
