-- A hot method call sees every change to the object, its class and its metatable.
local function returning(text)
    return function() return text end
end
local Class = { speak = returning("original") }
Class.__index = Class
local object = setmetatable({ id = 1 }, Class)
local sibling = setmetatable({ id = 2 }, Class)

local function speak(subject) return subject:speak() end
local function after(label, change)
    for _ = 1, 150 do speak(object) end
    change()
    print(label, select(2, pcall(speak, object)), (select(2, pcall(speak, sibling))))
end

after("replaced", function() Class.speak = returning("replaced") end)
after("raw write", function() rawset(Class, "speak", returning("raw")) end)
after("computed key", function() Class[("SPEAK"):lower()] = returning("computed") end)
after("shadowed", function() object.speak = returning("own") end)
after("unshadowed", function() object.speak = nil end)
after("class grew", function()
    for index = 1, 100 do Class["method" .. index] = print end
    Class.speak = returning("grown")
end)
after("host function", function() Class.speak = type end)
after("callable table", function() Class.speak = setmetatable({}, { __call = returning("callable") }) end)
after("other metatable", function() setmetatable(object, { __index = { speak = returning("other") } }) end)
after("back again", function() setmetatable(object, Class) end)
after("class cleared", function() table.clear(Class) end)
Class.__index = Class
print(pcall(speak, object))
Class.speak = returning("added late")
after("no metatable", function() setmetatable(object, nil) end)
