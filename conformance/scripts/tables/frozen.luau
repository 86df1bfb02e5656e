-- Every route that writes refuses a frozen table.
local function frozen()
    return table.freeze({ 3, 1, 2, name = "n", inner = {} })
end
for _, write in {
    function(t) t.name = "other" end,
    function(t) t.name = t.name end,
    function(t) t.absent = nil end,
    function(t) t[1] = 0 end,
    function(t) t[4] = 0 end,
    function(t) t[1] += 1 end,
    function(t) t[true] = 0 end,
    function(t) rawset(t, "name", 0) end,
    function(t) setmetatable(t, {}) end,
    function(t) setmetatable(t, nil) end,
    function(t) table.insert(t, 0) end,
    function(t) table.insert(t, 1, 0) end,
    function(t) table.remove(t) end,
    function(t) table.sort(t) end,
    function(t) table.clear(t) end,
    function(t) table.move({ 0 }, 1, 1, 1, t) end,
    function(t) table.freeze(t) end,
    function(t) setmetatable({}, { __newindex = t }).key = 0 end,
    function(t) setfenv(function() global = 0 end, t)() end,
} do
    local subject = frozen()
    local _, message = pcall(write, subject)
    print(table.concat(subject), subject.name, message)
end

local subject = frozen()
subject.inner.free = true
local clone = table.clone(subject)
clone.name = "thawed"
print(table.isfrozen(subject), table.isfrozen(subject.inner), table.isfrozen(clone), clone.name)

local forwarding = table.freeze(setmetatable({ own = 1 }, { __newindex = function(_, key) print("forwarded", key) end }))
forwarding.absent = 1
print(pcall(function() forwarding.own = 2 end))
print(pcall(table.freeze, setmetatable({}, { __metatable = "locked" })))
