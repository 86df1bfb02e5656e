-- Metamethods and library callbacks cannot yield, and say so.
local function yielder()
    print("yieldable", coroutine.isyieldable())
    return coroutine.yield()
end
local meta = {}
for _, event in { "index", "newindex", "add", "unm", "concat", "len", "eq", "lt", "le", "tostring", "iter" } do
    meta["__" .. event] = yielder
end
local a, b = setmetatable({}, meta), setmetatable({}, meta)

for _, body in {
    function() return a.key end,
    function() return a:method() end,
    function() a.key = 1 end,
    function() return a + 1 end,
    function() return -a end,
    function() return a .. "" end,
    function() return #a end,
    function() return a == b end,
    function() return a < b end,
    function() return a <= b end,
    function() return tostring(a) end,
    function() return `{a}` end,
    function() for _ in a do end end,
    function() table.sort({ 1, 2 }, yielder) end,
    function() table.foreach({ 1 }, yielder) end,
    function() string.gsub("a", ".", yielder) end,
    function() return xpcall(error, yielder) end,
    function() return setmetatable({}, { __index = function() return select(2, pcall(yielder)) end }).key end,
} do
    local thread = coroutine.create(body)
    print(coroutine.resume(thread))
    print(coroutine.status(thread))
end

-- A refusal can be caught, and a new coroutine inside a metamethod is free to yield.
print(coroutine.wrap(function()
    pcall(function() return a.key end)
    yielder()
end)())
print(setmetatable({}, { __index = function() return coroutine.wrap(yielder)() or "inner yield" end }).key)
