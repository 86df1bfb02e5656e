-- A site that found no metamethod notices when one appears, changes and goes.
local meta = {}
local left, right = setmetatable({ 1 }, meta), setmetatable({ 2 }, meta)
local function yields(value)
    return function() return value end
end

for _, case in {
    { "__eq", function() return left == right end, yields(true), yields(false) },
    { "__len", function() return #left end, yields(10), yields(20) },
    { "__index", function() return left[2] end, yields("first"), { [2] = "second" } },
    { "__add", function() return left + right end, yields("first"), yields("second") },
    { "__call", function() return left() end, yields("first"), yields("second") },
    { "__metatable", function() return type(getmetatable(left)) end, "text", 5 },
    { "__iter", function() for _, value in left do return value end end, function() return next, right end, function() return next, {} end },
} do
    local event, site = case[1], case[2]
    local function hot()
        for _ = 1, 60 do pcall(site) end
        print(event, pcall(site))
    end
    hot()
    meta[event] = case[3]
    hot()
    meta[event] = case[4]
    hot()
    meta[event] = nil
    hot()
    rawset(meta, event, case[3])
    print(event, pcall(site))
    meta[event] = nil
end
