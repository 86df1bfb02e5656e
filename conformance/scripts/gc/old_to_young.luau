-- An object that survived collections is given the only reference to a new one, by every route.
local function age()
    collectgarbage("collect")
    collectgarbage("collect")
end
local function churn()
    for index = 1, 40 do
        local _ = table.create(400, index)
    end
end
local function young(label) return { label = label .. "!" } end

local routes = {
    { "field", function(old, label) old.field = young(label) end, function(old) return old.field end },
    { "new field", function(old, label) old.added = young(label) end, function(old) return old.added end },
    { "element", function(old, label) old[1] = young(label) end, function(old) return old[1] end },
    { "sparse", function(old, label) old[1e6] = young(label) end, function(old) return old[1e6] end },
    { "rawset", function(old, label) rawset(old, true, young(label)) end, function(old) return old[true] end },
    { "insert", function(old, label) table.insert(old, 1, young(label)) end, function(old) return old[1] end },
    { "append", function(old, label) table.insert(old, young(label)) end, function(old) return old[3] end },
    { "move", function(old, label) table.move({ young(label) }, 1, 1, 2, old) end, function(old) return old[2] end },
    { "metatable", function(old, label) setmetatable(old, young(label)) end, getmetatable },
    { "environment", function(old, label) setfenv(old.closure, young(label)) end, function(old) return getfenv(old.closure) end },
    { "upvalue", function(old, label) old.closure(young(label)) end, function(old) return old.closure() end },
    { "stack", function(old, label) old.thread(young(label)) end, function(old) return old.thread() end },
    { "key", function(old, label) old[young(label)] = "as a key" end, function(old)
        for key, value in old do
            if value == "as a key" then return key end
        end
    end },
}
for _, route in routes do
    local captured
    local old = {
        1,
        2,
        field = false,
        closure = function(value)
            captured = value or captured
            return captured
        end,
        thread = coroutine.wrap(function(value)
            coroutine.yield()
            return value
        end),
    }
    age()
    coroutine.wrap(route[2])(old, route[1])
    churn()
    collectgarbage("collect")
    churn()
    print(route[3](old).label)
end
