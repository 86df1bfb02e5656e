-- A hot inherited read sees an edit at any link of the `__index` chain.
local function derive(parent)
    local class = setmetatable({}, parent)
    class.__index = class
    return class
end
local Root = derive(nil)
local Middle = derive(Root)
local Leaf = derive(Middle)
local object = setmetatable({}, Leaf)

local function read() return object.value end
local function after(label, change)
    for _ = 1, 200 do read() end
    change()
    print(label, read())
end

after("absent, then defined", function() Root.value = "root" end)
after("overridden", function() Middle.value = "middle" end)
after("overridden with false", function() Leaf.value = false end)
after("overrides removed", function() Leaf.value, Middle.value = nil, nil end)
after("link redirected", function() Middle.__index = { value = "redirected" } end)
after("link is a function", function() Middle.__index = function(receiver) return receiver == Leaf end end)
after("link removed", function() Middle.__index = nil end)
after("link restored raw", function() rawset(Middle, "__index", Middle) end)
after("parent swapped", function() setmetatable(Middle, { __index = { value = "adopted" } }) end)
after("parent removed", function() setmetatable(Middle, nil) end)
after("chain extended", function() setmetatable(Middle, Root) end)
after("root frozen", function() table.freeze(Root) end)
after("middle cleared", function() table.clear(Middle) end)

-- A function handler runs on every access.
local calls = 0
Leaf.__index = function()
    calls += 1
    return calls
end
after("counted", function() end)
