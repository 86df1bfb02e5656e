-- No cache keeps an object alive, or hands back one that was collected.
local weak = setmetatable({}, { __mode = "v" })
local function readEntry() return weak.entry end
local function describe(object) return object:describe() end

coroutine.wrap(function()
    local Class = {}
    Class.__index = Class
    function Class.describe() return Class end
    local object = setmetatable({}, Class)
    weak.entry, weak.class, weak.method = object, Class, Class.describe
    for _ = 1, 300 do describe(readEntry()) end
end)()
collectgarbage("collect")
collectgarbage("collect")
print(readEntry(), weak.class, weak.method)

-- An inherited field disappears when its holder is weak.
local child = setmetatable({}, { __index = weak })
local function inherited() return child.entry ~= nil end
coroutine.wrap(function()
    local held = {}
    weak.entry = held
    for _ = 1, 300 do inherited() end
    print(inherited(), held ~= nil)
end)()
collectgarbage("collect")
print(inherited())
